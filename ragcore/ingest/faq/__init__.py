"""Reading a course's list of questions and answers."""
