"""What checks showed, and whether that still describes the work tree."""
