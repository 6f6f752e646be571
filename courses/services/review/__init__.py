"""What needs a member of staff, and the answers that they approve."""
