"""Both clients' transcripts as one stream of typed entries."""
