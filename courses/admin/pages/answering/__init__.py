"""The pages on which staff answer students: threads, and the FAQ."""
