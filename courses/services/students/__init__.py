"""What a student holds or sends: links, citations, feedback and rate limits."""
