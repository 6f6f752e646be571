from typing import Any

from courses.management import base
from courses.management.progress import progress_bar
from courses.services.ask import warm_up
from courses.services.course import sample
from courses.services.index.build_runner import build_now


class Command(base.Command):
    help = "Loads the sample course, unless there is a course with its code already."

    def handle(self, *args: Any, **options: Any) -> None:
        if not sample.sample_is_wanted():
            self.warn(f"There is a course called {sample.CODE} already. It is left as it is.")
            return
        self.warn(f"Loading the sample course {sample.CODE}. The first time, its models are downloaded too.")
        course = sample.store_sample()
        with progress_bar() as progress:
            build_now(course, progress)
        warm_up(course)
