"""What is in a work tree, read without touching it or its repository."""
