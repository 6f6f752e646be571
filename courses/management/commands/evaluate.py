from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from courses.management import base
from courses.management.progress import progress_bar
from courses.models import Course, Evaluation
from courses.services.course.courses import find_course
from courses.services.quality import evaluation_run, proposals, question_sets
from ragcore.evaluation.cases import Case


class Command(base.Command):
    help = "Asks a course labelled or past questions, and compares its configuration with a proposed one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("file", metavar="FILE", nargs="?", type=Path, help="Without it, the course's own labels.")
        parser.add_argument("--past", action="store_true", help="Ask the latest questions of students instead.")
        parser.add_argument("--limit", metavar="N", type=int, help="Ask at most so many: all of a file, else 200.")
        parser.add_argument(
            "--propose", metavar="SETTING", action="append", default=[], help="A change such as `configure` takes."
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        changes = proposals.from_settings(course, options["propose"])
        if options["propose"] and not changes:
            raise CommandError("The proposed settings are the same as the present ones.")
        cases = self._cases(course, options["file"], options["past"], options["limit"])
        with progress_bar() as progress:
            result = evaluation_run.evaluate(course, cases, changes, progress)
        if changes:
            result["changed"] = evaluation_run.changed_questions(course, result)
        if options["json"]:
            self.print_json(result, indent=2)
            return
        heading = [f"Questions: {len(cases):,}", *(side for side in evaluation_run.SIDES if side in result)]
        for name, *values in [heading, *evaluation_run.table(result)]:
            self.stdout.write(f"{name:52}" + "".join(f"{value:>10}" for value in values))
        if changes:
            self.stdout.write(f"\n{evaluation_run.in_words(result)}\n{evaluation_run.statistics_in_words(result)}")
            for row in result["changed"]:
                old, new = (" ".join(dict.fromkeys([row[s]["mark"], row[s]["status"]])) for s in evaluation_run.SIDES)
                self.stdout.write(f"  {old} -> {new}: {row['question']}")

    def _cases(self, course: Course, file: Path | None, past: bool, limit: int | None) -> list[Case]:
        if limit is not None and limit < 1:
            raise CommandError("--limit must be 1 or more.")
        if file is None:
            questions = Evaluation.Questions.PAST if past else Evaluation.Questions.LABELLED
            return evaluation_run.stored_cases(course, questions, limit or Evaluation().most)
        if past:
            raise CommandError("Give a file or --past, not both.")
        labels = question_sets.read_path(course, file)
        for note in labels.notes:
            self.warn(note)
        if not (cases := question_sets.askable(course, labels.cases)):
            raise CommandError("Every question is on a material that students cannot see.")
        if hidden := len(labels.cases) - len(cases):
            self.warn(f"Questions on materials that students cannot see were left out: {hidden}.")
        return cases[:limit]
