"""Tells retrievers when to discard what they keep outside their folders, such as a table or a remote collection."""

import logging
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F, Q, QuerySet

from courses import components
from courses.models import Course, IndexBuild, RetrieverIndex
from ragcore import DiscardRequest, Retriever
from ragcore.extension.component import Kind

logger = logging.getLogger(__name__)


def builds_in_use() -> QuerySet[IndexBuild]:
    return IndexBuild.objects.filter(Q(state=IndexBuild.State.RUNNING) | Q(course__active_build=F("pk")))


@dataclass(frozen=True)
class BuildLedger:
    build_id: UUID

    def note(self, index_id: str, retriever: Retriever) -> None:
        choice = {"name": retriever.name, "options": retriever.options.model_dump(mode="json", exclude_unset=True)}
        RetrieverIndex.objects.get_or_create(id=index_id, defaults={"build": self.build_id, "retriever": choice})

    def in_use(self) -> bool:
        return builds_in_use().filter(pk=self.build_id).exists()


def discard_unused(failed: IndexBuild | None = None) -> None:
    """Of every course, so that one call also makes up for any that a crash cut off."""
    in_use = builds_in_use()
    if failed:  # its row still says that it is running; with more attempts, another process has taken it over
        in_use = in_use.exclude(pk=failed.pk, state=IndexBuild.State.RUNNING, attempts=failed.attempts)
    for index in RetrieverIndex.objects.exclude(build__in=in_use.values("pk")):
        try:
            course = Course(configuration={Kind.RETRIEVER.value: [index.retriever]})
            retriever = components.components_for(course, components.DEFAULT_LANGUAGE).build(Kind.RETRIEVER)
            retriever.discard(DiscardRequest(index.id))
        except Exception as error:
            logger.warning("The retriever '%s' has yet to discard an index: %s", index.retriever["name"], error)
        else:
            index.delete()
