"""A Canvas course, read through its REST API as a teacher."""
