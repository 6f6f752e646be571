SYLLABUS = """# Syllabus

## Exams

The midterm exam is on October 14 in Room 210. The final exam is on November 4 in the Main Hall.

## Essay

The essay is due on March 3. It should be 2,000 words long.

## Lab report

The lab report is due on April 9. Hand it in at the chemistry office.
"""
MIDTERM = "When is the midterm exam?"
QUOTED = "The midterm exam is on October 14 in Room 210."
DATE = "The midterm exam takes place on October 14"
ROOM = "The midterm exam is held in Room 210"
KEY = "sk-test-0123456789abcdef"
CALL_USD = (100 * 0.01 + 20 * 0.03) / 1000
# These tests are about what follows the verdict, so any evidence will do.
ANSWERING = ["verdict.caveat=0.01"]
