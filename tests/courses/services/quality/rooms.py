"""A tiny course, and a question set on it."""

import csv

SUBJECTS = ["algebra", "anatomy", "botany", "drama", "ethics", "geology"]
ROOMS = {subject: 100 + number for number, subject in enumerate(SUBJECTS)}
FILES = {f"{name}.md": f"# {name.title()}\n\nThe {name} exam is held in room {room}." for name, room in ROOMS.items()}
WORDINGS = ["Which room is the {} exam in?", "Where is the {} exam held?", "In what room is the {} exam?"]
OFF_TOPIC = ["Who won the football cup?", "How do I bake bread?", "What is the capital of Peru?", "Why do cats purr?"]


def write_labels(folder, shift=0):
    """A file of 22 questions, enough for a target of 35%. With `shift` they name the wrong rooms."""
    rows = [[w.format(name), f"{name}.md", f"room {room + shift}"] for name, room in ROOMS.items() for w in WORDINGS]
    with (path := folder / f"labels-{shift}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["question", "material", "evidence"], *rows, *([q, "", ""] for q in OFF_TOPIC)])
    return path
