"""What a student holds or sends: links, conversations, citations, feedback and rate limits."""
