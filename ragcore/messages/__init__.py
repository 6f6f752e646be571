"""Students send messages, not search queries: finding the questions in one, and replying to what is no question."""
