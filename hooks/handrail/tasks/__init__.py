"""The optional board: tasks, and the plan that they come from."""
