from django.db import models


class Embedding(models.Model):
    """The vectors of a passage and its sentences, kept so that none is embedded twice."""

    course = models.ForeignKey("Course", on_delete=models.CASCADE, related_name="embeddings", db_index=False)
    model = models.CharField(max_length=64)  # a digest of Embedder.model
    digest = models.CharField(max_length=64)  # as in Passage
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "model", "digest"], name="one_vector_a_text")]

    def __str__(self) -> str:
        return self.digest
