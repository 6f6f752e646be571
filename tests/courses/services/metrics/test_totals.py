"""Stored days make metrics quicker, and never different."""

import itertools
import random
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django_q.models import Schedule

from courses import tasks
from courses.models import Course
from courses.services.metrics import totals
from courses.services.metrics.metrics import metrics
from courses.services.privacy import erasure
from courses.services.review import review
from tests.courses.admin.pages import outcome

NOW = datetime(2027, 3, 10, 15, tzinfo=UTC)
MIDNIGHT = datetime(2027, 3, 6, tzinfo=UTC)
MOMENTS = [MIDNIGHT - timedelta(hours=50), MIDNIGHT, MIDNIGHT + timedelta(days=1), NOW - timedelta(hours=30)]
RANGES = [(None, None), (MIDNIGHT, None), (None, MIDNIGHT), *itertools.combinations(MOMENTS, 2)]


@pytest.fixture
def course(db):
    """Questions every two hours, but for one quiet day."""
    course, choose = Course.objects.create(code="CS101"), random.Random(1).choice
    for moment in (MIDNIGHT + timedelta(hours=hours) for hours in range(-96, 110, 2) if not 48 <= hours < 72):
        figures = {name: choose(range(500)) for name in ("total_ms", "context_tokens", "fixed_tokens", "input_tokens")}
        kinds = {"status": ["answered", "refused"], "cache_hit": ["", "exact"], "trial": [False, False, True]}
        figures |= {name: choose(values) for name, values in kinds.items()}
        outcome(course, created_at=moment, usd=0.25, saved_usd=choose([-0.5, 0.125]), **figures)
    with time_machine.travel(NOW):
        tasks.store_totals()
        yield course


def assert_exact(course):
    stored = [metrics(course, *bounds) for bounds in RANGES]
    days = list(course.daily_totals.all())
    course.daily_totals.all().delete()
    assert stored == [metrics(course, *bounds) for bounds in RANGES]
    course.daily_totals.bulk_create(days)


def test_past_days_are_stored_once_and_then_read_in_place_of_their_outcomes(course):
    tasks.store_totals()
    assert [day.start.day for day in course.daily_totals.order_by("start")] == [2, 3, 4, 5, 6, 7, 9]
    assert_exact(course)

    before = metrics(course)
    course.outcomes.filter(created_at__lt=MIDNIGHT).update(usd=100)
    assert metrics(course) == before


def test_labels_ratings_and_erasure_count_at_once(course, settings):
    old = totals.students_outcomes(course, end=MIDNIGHT)
    review.label(old, "right")
    old.update(rating=4)
    settings.ASKCOURSE_RETENTION_DAYS = 1
    assert erasure.erase_expired()

    assert (metrics(course)["right"], metrics(course)["mean_rating"]) == (old.count(), 4)
    assert_exact(course)


@pytest.mark.parametrize(
    "change",
    [
        lambda course: course.outcomes.filter(created_at__range=MOMENTS[1:3]).delete(),
        lambda course: outcome(course, created_at=MIDNIGHT + timedelta(hours=60)),
    ],
    ids=["deleted", "recorded late"],
)
def test_a_past_day_that_changes_is_not_used_until_it_is_added_up_again(course, change):
    change(course)
    assert_exact(course)

    tasks.store_totals()

    past = totals.students_outcomes(course, end=NOW.replace(hour=0)).count()
    assert sum(day.sums["all"]["rows"] for day in course.daily_totals.all()) == past


def test_the_worker_does_it_daily(db):
    totals.ensure_schedule()
    assert Schedule.objects.get().func == f"{tasks.__name__}.{tasks.store_totals.__name__}"
