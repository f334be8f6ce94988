"""What is in a work tree, read without touching it or its repository."""

from handrail.trees.identity import content_id
from handrail.trees.listing import changed_since

__all__ = ["changed_since", "content_id"]
