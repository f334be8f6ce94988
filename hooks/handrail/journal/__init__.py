"""The stream between sessions, the brief, drafts, and the idle checkpoint."""
