"""A machine hears nothing of what is deleted through another, so now and then it looks for what it need not keep."""

from django.conf import settings

from courses.storage import retriever_indexes
from courses.storage.snapshots import drop_old_snapshots

SWEEP_SECONDS = 600


def sweep_indexes() -> None:
    """Drop the indexes of replaced builds and deleted courses, which still hold their materials' text."""
    for folder in (settings.ASKCOURSE_HOME / "indexes").glob("*"):
        if folder.name.isdecimal():
            drop_old_snapshots(int(folder.name))
    retriever_indexes.discard_unused()
