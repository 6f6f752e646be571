import functools

import pytest
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from courses.services.course.courses import find_course
from tests.courses.services.quality.rooms import FILES, write_labels


@pytest.fixture
def course(make_course):
    return find_course(make_course(FILES).code)


@pytest.fixture
def labels(tmp_path):
    return functools.partial(write_labels, tmp_path)


@pytest.fixture
def worker(django_capture_on_commit_callbacks):
    """worker(action) does the action, and then the tasks that it queued."""

    def after(action):
        with django_capture_on_commit_callbacks(execute=True):
            result = action()
        for queued in OrmQ.objects.all():
            import_string(queued.task["func"])(*queued.task["args"])
            queued.delete()
        return result

    return after
