"""What an index is made from, and its builds."""

import uuid

from django.db import models

import ragcore
from courses.models.jobs import Job


class Passage(models.Model):
    version = models.ForeignKey("MaterialVersion", on_delete=models.CASCADE, related_name="passages", db_index=False)
    # A digest of how it was cut. While a build cuts anew, the active build's passages stand beside the new ones.
    chunking = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)  # of the text that is embedded
    kind = models.CharField(max_length=16)
    trail = models.TextField("headings above", blank=True)
    text = models.TextField()
    layout = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "chunking", "number"], name="one_passage_a_place")]

    def __str__(self) -> str:
        return f"Passage {self.number + 1}"

    def as_value(self) -> ragcore.Passage:
        return ragcore.Passage.from_stored(self.text, self.layout, self.trail, self.kind, self.version_id)

    @property
    def places(self) -> str:
        """Where it stands, in words, with where it ends if it runs on to another page or slide."""
        passage = self.as_value()
        first, last = passage.locator, passage.sentences[-1].locator
        end = str(ragcore.Locator(page=last.page, slide=last.slide))
        return f"{first} (to {end})" if end and (last.page, last.slide) != (first.page, first.slide) else str(first)


class Embedding(models.Model):
    """The vectors of a passage and its sentences, kept so that none is embedded twice."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="embeddings", db_index=False)
    model = models.CharField(max_length=64)  # a digest of IndexBuild.model
    digest = models.CharField(max_length=64)  # as in Passage
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "model", "digest"], name="one_vector_a_text")]

    def __str__(self) -> str:
        return self.digest


class IndexBuild(Job):
    """One run that reads what is new in a course and makes its next index."""

    task = "courses.tasks.build_index"
    resumable = True  # what it had read and embedded is kept

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)  # also names its folder
    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="builds")
    warnings = models.JSONField(default=list)

    # What it was made with. Questions are embedded the same way for as long as it is active.
    recipe = models.CharField(max_length=64, blank=True)
    language = models.CharField(max_length=3, blank=True)
    embedder = models.JSONField(default=dict)  # {"name", "options"}
    embedder_labels = models.JSONField(default=dict)  # the operator's, at that time
    embedder_model = models.TextField(blank=True, default="")  # Embedder.model, with its fingerprints
    fingerprints = models.JSONField(default=dict)  # as in Setup
    model = models.TextField("embedding model", blank=True)  # the name that its vectors were first stored under
    chunking = models.CharField(max_length=64, blank=True)
    passage_count = models.PositiveIntegerField("passages", default=0)
    embedded_count = models.PositiveIntegerField("newly embedded", default=0)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["course", "state"],
                condition=models.Q(state__in=["queued", "running"]),
                name="one_queued_and_one_running_build",
            )
        ]

    def __str__(self) -> str:
        return f"Build of {self.created_at:%Y-%m-%d %H:%M} UTC"

    @property
    def task_argument(self) -> int:
        return self.course_id


class RetrieverIndex(models.Model):
    """An index that a retriever keeps outside its folder, and must be told to discard. It outlasts its build."""

    id = models.CharField(primary_key=True, max_length=32)  # as in ragcore.IndexRequest
    build = models.UUIDField()
    retriever = models.JSONField()  # {"name", "options"}

    def __str__(self) -> str:
        return self.id
