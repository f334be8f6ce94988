"""Claude Code's and Codex's hook protocols: payload to event, and reply to output."""
