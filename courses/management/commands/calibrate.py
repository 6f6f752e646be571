from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.management import CommandError, CommandParser
from django.db import transaction

from courses.management import base
from courses.management.progress import progress_bar
from courses.models import Calibration, Course
from courses.services.course.courses import find_course
from courses.services.quality import calibrations, findings, question_sets
from courses.services.quality.calibration_run import calibrate
from courses.worker import runner
from ragcore.evaluation.cases import Case


class Command(base.Command):
    help = "Fits a course's confidence and thresholds to its labels, so that few of its answers are wrong."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("--labels", metavar="FILE", type=Path, help="A question set to add to the course's labels.")
        parser.add_argument("--error", metavar="PERCENT", help="The most answers that may be wrong. At first 10.")
        parser.add_argument("--confidence", metavar="PERCENT", help="How sure that has to be. At first 90.")
        parser.add_argument("--dry-run", action="store_true", help="Show the result; keep no label, target or setting.")
        parser.add_argument("--undo", action="store_true", help="Put back what the calibration in force replaced.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        if options["undo"]:
            self._undo(course, options)
            return
        policy = calibrations.policy_of(course)
        for option in ("error", "confidence"):
            if options[option] is not None:
                try:
                    value = forms.FloatField().clean(options[option].rstrip("%"))
                    setattr(policy, f"{option}_percent", value)
                    policy.clean_fields()
                except ValidationError as error:
                    raise CommandError(f"--{option} is a percentage, such as 10 or 90. {error.messages[0]}") from None
        cases: Sequence[Case] = ()
        if options["labels"]:
            labels = question_sets.read_path(course, options["labels"])
            cases = labels.cases
            for note in labels.notes:
                self.warn(note)
        if not options["dry_run"]:
            with transaction.atomic():
                policy.save()
                question_sets.store(course, cases)
        job = Calibration(course=course, dry_run=options["dry_run"])
        with progress_bar() as bar, runner.running(job, bar) as progress:
            calibrate(job, progress, cases, policy)
        self._show(job, options["json"])

    def _undo(self, course: Course, options: dict[str, Any]) -> None:
        if any(options[name] for name in ("labels", "error", "confidence", "dry_run")):
            raise CommandError("--undo goes with no other option but --json.")
        undone = calibrations.undo(course)
        if options["json"]:
            self.print_json({"undone": True, "restored": undone.replaced}, indent=2)
        else:
            earlier = calibrations.in_force(course)
            self.stdout.write(f"Undone: {undone}. In force now: {earlier or 'no calibration'}.")

    def _show(self, job: Calibration, as_json: bool) -> None:
        words = findings.in_words(job)
        if as_json:
            outcome = {"applied": job.applied_at is not None, "message": words, "settings": job.settings}
            self.print_json(outcome | job.result, indent=2)
            return
        self.stdout.write(words)
        if curve := job.result.get("curve"):
            self.stdout.write("\nthreshold  answered   wrong  at most")
            for point in curve:
                row = "{threshold:9.3f}  {share:8.0%}  {error:6.1%}  {bound:7.1%}".format(**point)
                self.stdout.write(row + ("  <- chosen" if job.settings and point == job.result["point"] else ""))
        if job.settings:
            shown = " ".join(f"{name}={value:g}" for name, value in job.settings.items() if "refit" not in name)
            self.stdout.write(f"\n{'Now in force' if job.applied_at else 'A dry run, which would have set'}: {shown}")
