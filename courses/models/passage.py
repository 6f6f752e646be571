from django.db import models

import ragcore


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
