"""The action gate: which calls are held, and how a hold is lifted."""
