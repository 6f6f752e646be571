"""What each question came to, with daily totals and the failures of components."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

OPERATIONS = ("retrieval", "reranking", "confidence", "generation")


class RoutingOutcome(models.Model):
    """One question and how it went. The figures that services.totals adds up never change."""

    class Label(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"  # of a refusal: the materials do answer it
        SHOULD_REFUSE = "should-refuse", "Should have refused"

    class LabelSource(models.TextChoices):
        SAMPLE = "sample", "Drawn at random"  # the only kind that supports calibration's bound
        REVIEW = "review", "Chosen by staff"

    answer_id = models.UUIDField(unique=True)
    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="outcomes")
    created_at = models.DateTimeField("asked", default=timezone.now)
    trial = models.BooleanField(default=False, help_text="Asked by staff; left out of metrics.")
    student = models.CharField(max_length=32, blank=True, db_index=True)  # a keyed pseudonym
    conversation = models.CharField(max_length=32, blank=True, db_index=True)  # keyed to the course and student

    status = models.CharField(max_length=8)
    reason = models.CharField(max_length=16, blank=True, default="", db_default="")  # of a refusal
    distress = models.BooleanField("got the support message", default=False, db_default=False)
    alerted = models.BooleanField(default=False, db_default=False)  # a notification has told of its distress
    action = models.CharField("route", max_length=24)
    cache_hit = models.CharField(max_length=8, blank=True)
    degraded = models.BooleanField(default=False)
    from_staff = models.BooleanField("approved answer", default=False)
    arm = models.CharField(max_length=32, blank=True)  # of an A/B test
    setup = models.CharField(max_length=64, blank=True)  # a digest of the models and components that answered
    query_confidence = models.FloatField()
    confidence = models.FloatField("evidence confidence")
    relevance = models.FloatField(default=0)  # the best passage's reranker score
    k = models.PositiveSmallIntegerField()
    rounds = models.PositiveSmallIntegerField()
    total_ms = models.FloatField("time (ms)")

    # Of paid models. A cache hit spends nothing.
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    usd = models.FloatField("cost (USD)", default=0)
    # By operation: tokens that any model read or wrote, and what was paid for them.
    retrieval_tokens = models.PositiveIntegerField(default=0)
    retrieval_usd = models.FloatField(default=0)
    reranking_tokens = models.PositiveIntegerField(default=0)
    reranking_usd = models.FloatField(default=0)
    confidence_tokens = models.PositiveIntegerField(default=0)
    confidence_usd = models.FloatField(default=0)
    generation_tokens = models.PositiveIntegerField(default=0)
    generation_usd = models.FloatField(default=0)
    context_tokens = models.PositiveIntegerField(default=0)
    fixed_tokens = models.PositiveIntegerField("tokens in six whole passages", default=0)
    saved_usd = models.FloatField(default=0)  # by the cache for a hit, else against six whole passages

    label = models.CharField(max_length=16, choices=Label, blank=True)
    label_source = models.CharField(max_length=8, choices=LabelSource, blank=True)
    settled = models.BooleanField(default=False)  # taken off the review queue without a label
    vote = models.BooleanField("student's vote", null=True, blank=True)
    rating = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(5)]
    )
    question = models.TextField(blank=True)

    class Meta:
        verbose_name, verbose_name_plural = "question asked", "questions asked"
        indexes = [
            # With all that the dashboard's days and percentiles read.
            models.Index(
                fields=["course", "created_at", "trial", "status", "total_ms", "reason"], name="outcomes_by_time"
            ),
            models.Index(
                fields=["course", "created_at"], condition=models.Q(distress=True), name="outcomes_in_distress"
            ),
            models.Index(fields=["course", "answer_id"], name="outcomes_in_random_order"),
            models.Index(
                fields=["course", "created_at"], condition=models.Q(label_source="sample"), name="outcomes_sampled"
            ),
            models.Index(
                fields=["course", "created_at", "trial", "label"],
                condition=models.Q(label__gt=""),
                name="outcomes_labelled",
            ),
            models.Index(
                fields=["course", "created_at", "trial", "rating"],
                condition=models.Q(rating__isnull=False),
                name="outcomes_rated",
            ),
        ]

    def __str__(self) -> str:
        return self.question


class OutcomeDetail(models.Model):
    """The bulky part of an outcome, which no total needs."""

    outcome = models.OneToOneField(RoutingOutcome, primary_key=True, on_delete=models.CASCADE, related_name="detail")
    model = models.CharField(max_length=64, blank=True)  # as in Embedding
    sources = models.JSONField(default=list)  # the versions that the answer and its relevance rest on
    vector = models.BinaryField(null=True)  # the question's
    answer = models.TextField(blank=True)
    citations = models.JSONField(default=list)  # by material name and quote, which outlast versions
    reasons = models.JSONField(default=list)
    query_features = models.JSONField(default=dict)
    evidence_features = models.JSONField(default=dict)
    degraded = models.JSONField(default=list)
    errors = models.JSONField(default=list)  # the stage, component and error of each step that failed
    comment = models.TextField("student's comment", blank=True)
    timing_ms = models.JSONField(default=dict)
    usage = models.JSONField(default=dict)  # paid, by operation
    local_tokens = models.JSONField(default=dict)  # by operation

    def __str__(self) -> str:
        return self.answer


class Turn(models.Model):
    """A question and its answer as the student page showed them, so that it can show them again."""

    outcome = models.OneToOneField(RoutingOutcome, primary_key=True, on_delete=models.CASCADE, related_name="turn")
    conversation = models.CharField(max_length=255)  # the page's own id, with which it can go on
    question = models.TextField()  # as typed; the outcome has a follow-up as it was rewritten
    answer = models.JSONField()

    def __str__(self) -> str:
        return self.question


class DailyTotals(models.Model):
    """One past day of students' outcomes, added up. It is derived: any row may be deleted, and is made again."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="daily_totals", db_index=False)
    start = models.DateTimeField()  # midnight in UTC, since a course can change its time zone
    sums = models.JSONField()  # as in services.totals
    times_ms = models.BinaryField()  # of each question, since percentiles cannot be added up

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "start"], name="one_total_a_day")]

    def __str__(self) -> str:
        return f"Totals of {self.start:%Y-%m-%d} UTC"


class ComponentFailure(models.Model):
    """The latest failure of one component in one course. An answer names the part that failed; this keeps why."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="component_failures")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=60)
    error = models.TextField()  # a plugin's own message, which may quote the question
    count = models.PositiveIntegerField("questions affected", default=1)
    last_at = models.DateTimeField("last seen")

    class Meta:
        verbose_name_plural = "plugins"  # its list in the admin is the page of plugins
        constraints = [models.UniqueConstraint(fields=["course", "kind", "name"], name="one_failure_a_component")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
