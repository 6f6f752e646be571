"""Labelled question sets.

A set is a folder that holds a folder for each course and `questions.jsonl`, whose lines have `course`, `language`,
`question`, `material` (null if the course has no answer, "*" for any file) and perhaps `evidence` and `style`.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from ragcore import InvalidInput
from ragcore.evaluation.cases import Case


@dataclass(frozen=True)
class Labelled:
    set: str
    folder: Path
    language: str
    case: Case
    style: str = ""  # "tidy" or "typed", where the set says

    @property
    def course(self) -> str:
        return self.folder.name


def read_set(folder: str | Path, start: int = 0, stop: int | None = None, name: str = "questions") -> list[Labelled]:
    folder = Path(folder).resolve()
    path = folder / f"{name}.jsonl"
    if not path.is_file():
        raise InvalidInput(f"{folder} is not a question set: it has no {path.name}.")
    questions = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            if line.strip():
                questions.append(_labelled(folder, json.loads(line)))
        except (KeyError, TypeError, ValueError) as error:
            raise InvalidInput(f"Line {number} of {path} is not a labelled question ({error!r}).") from None
    return questions[start:stop]


def _labelled(folder: Path, row: dict) -> Labelled:
    if not (course := folder / row["course"]).is_dir():
        raise InvalidInput(f"{folder} has questions on the course '{row['course']}', but no folder of that name.")
    evidence = row.get("evidence") or ()
    spans = (evidence,) if isinstance(evidence, str) else tuple(evidence)
    case = Case(row["question"], bool(row["material"]), row["material"] or "", spans)
    return Labelled(folder.name, course, row.get("language", "en"), case, row.get("style", ""))
