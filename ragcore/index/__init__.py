"""From a document's blocks to a searchable snapshot, and the part of it that a caller may see."""
