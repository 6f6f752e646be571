"""A progress bar on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from courses.worker.progress import Progress, quietly


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draws nothing unless standard error is a terminal."""
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich import console, progress

    columns = ("{task.description}", progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total or None)
