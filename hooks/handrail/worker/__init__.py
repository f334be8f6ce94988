"""The worker: a cache of loaded code, and nothing more. Every call gives the same answer without it."""
