"""Who holds which files, and for how long."""
