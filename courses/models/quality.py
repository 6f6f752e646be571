"""Labelled questions, calibrations, evaluations and A/B tests."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from courses.models.jobs import Job
from ragcore.calibration.bound import Target


class LabelledQuestion(models.Model):
    """A row of an imported question set."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="labelled_questions")
    key = models.CharField(max_length=64)  # a digest of the question
    question = models.TextField()
    material = models.TextField(blank=True)  # by name, which outlasts versions; empty if there is no answer
    evidence = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_label_a_question")]

    def __str__(self) -> str:
        return self.question


class CalibrationPolicy(models.Model):
    """What a course's calibration aims for. A course without a row has the defaults."""

    course = models.OneToOneField("Course", primary_key=True, on_delete=models.CASCADE, related_name="+")
    error_percent = models.FloatField(
        "wrong answers, at most (%)",
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(50)],
        help_text="Of the answers that carry no caveat. A stricter target answers fewer, and needs more labels.",
    )
    confidence_percent = models.FloatField(
        "certainty (%)",
        default=90,
        validators=[MinValueValidator(50), MaxValueValidator(99.9)],
        help_text="How sure you want to be that the target is kept. Labels are a sample, so it cannot be 100.",
    )
    automatic = models.BooleanField(
        "calibrate by itself",
        default=True,
        help_text="Once a day, if there are a fifth more labels or the models or components have changed.",
    )

    def __str__(self) -> str:
        return f"At most {self.error_percent:g}% wrong, with {self.confidence_percent:g}% certainty"

    @property
    def target(self) -> Target:
        return Target(round(self.error_percent / 100, 6), round(self.confidence_percent / 100, 6))


class Calibration(Job):
    """One run. The newest that was applied and not undone is in force."""

    task = "courses.tasks.calibrate"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="calibrations")
    dry_run = models.BooleanField(default=False)
    scheduled = models.BooleanField(default=False)
    setup = models.CharField(max_length=64, blank=True)  # as in RoutingOutcome
    label_count = models.PositiveIntegerField("labels", default=0)
    # By GROUP.OPTION: what it sets, and what the course had set before (null where it had the default).
    settings = models.JSONField(default=dict)
    replaced = models.JSONField(default=dict)
    result = models.JSONField(default=dict)  # as `calibrate --json` prints it
    applied_at = models.DateTimeField(null=True)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Calibration of {self.created_at:%Y-%m-%d %H:%M} UTC"


class Evaluation(Job):
    """A run of a course's questions under its configuration, and under a proposed one."""

    task = "courses.tasks.evaluate"

    class Questions(models.TextChoices):
        LABELLED = "labelled", "Labelled questions: those imported, and those that staff have judged"
        PAST = "past", "The latest questions that students asked"

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="evaluations")
    questions = models.CharField(max_length=8, choices=Questions, default=Questions.LABELLED)
    most = models.PositiveIntegerField(default=200)
    changes = models.JSONField(default=dict)  # a layer, to be laid over the course's own
    before = models.JSONField(default=dict, db_default={})  # the course's own values of those, at the start
    result = models.JSONField(default=dict)  # as `evaluate --json` prints it, without the students' words

    def __str__(self) -> str:
        return f"Evaluation of {self.created_at:%Y-%m-%d %H:%M} UTC"


class SplitTest(models.Model):
    """A live A/B test. Arm A has the course's configuration, and arm B that with some changes."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="split_tests")
    changes = models.JSONField(default=dict)  # a layer, to be laid over the course's own
    before = models.JSONField(default=dict, db_default={})  # the course's own values of those, at the start
    started_at = models.DateTimeField("started", default=timezone.now)
    ended_at = models.DateTimeField("ended", null=True)
    adopted = models.BooleanField(default=False)
    why_stopped = models.TextField(blank=True, default="", db_default="")  # if staff did not choose between the arms
    failed = models.BooleanField(default=False, db_default=False)  # it was stopped because arm B did not work

    class Meta:
        verbose_name = "A/B test"
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["course"], condition=models.Q(ended_at=None), name="one_running_split_test")
        ]

    def __str__(self) -> str:
        return f"A/B test of {self.started_at:%Y-%m-%d %H:%M} UTC"
