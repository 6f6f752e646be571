"""How long the admin's lists and dashboard take with a term's worth of questions, and how many queries they make.

    python tests/benchmarks/admin_pages.py [--outcomes 200000] [--repeats 5]

The outcomes are made up: all in one course, over 120 days, a fifth refused. The worker has added up the
past days, as it does daily. It uses a temporary SQLite database.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
import uuid
from datetime import timedelta
from pathlib import Path

import numpy as np

DAYS = 120
TOPICS = 600
DIMENSION = 384
BATCH = 5000
FEW = 200


def insert(model, usual, changes):
    """Far quicker than bulk_create. Each of `changes` holds database values, by column."""
    from django.db import connection, transaction

    fields = model._meta.concrete_fields
    base = {field.column: field.get_db_prep_save(getattr(usual, field.attname), connection) for field in fields}
    columns = ", ".join(map(connection.ops.quote_name, base))
    with transaction.atomic(), connection.cursor() as cursor:
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({', '.join(['%s'] * len(base))})"
        cursor.executemany(sql, [list((base | change).values()) for change in changes])


def add_outcomes(course, numbers, total):
    from django.db import connection
    from django.utils import timezone

    from courses.models import OutcomeDetail, RoutingOutcome
    from courses.storage import vectors

    random, start = np.random.default_rng(numbers[0]), timezone.now() - timedelta(DAYS)
    topics = np.random.default_rng(0).normal(size=(TOPICS, DIMENSION))
    outcomes, details = [], []
    for number in numbers:
        topic, (verdict, route, mark, vote) = int(random.integers(TOPICS)), random.random(4)
        words = "".join(random.choice(list("abcdefghij"), 6))
        vector = topics[topic] + 0.4 * random.standard_normal(DIMENSION)
        outcomes.append(
            {
                "id": number,
                "answer_id": uuid.uuid4().hex,
                "created_at": connection.ops.adapt_datetimefield_value(start + timedelta(DAYS * number / total)),
                "question": f"What does the course say about {words} in the coming weeks?",
                "status": "refused" if verdict < 0.2 else "caveat" if verdict < 0.4 else "answered",
                "action": "use-cache" if route < 0.3 else "retrieve-standard" if route < 0.7 else "retrieve-expanded",
                "cache_hit": "exact" if route < 0.3 else "",
                "total_ms": float(random.gamma(2, 60)),
                "confidence": verdict,
                "label": "right" if mark < 0.004 else "wrong" if mark < 0.005 else "",
                "label_source": "sample" if mark < 0.005 else "",
                "rating": 1 + number % 5 if vote > 0.9 else None,
                "vote": False if vote < 0.02 else None,
            }
        )
        details.append({"outcome_id": number, "vector": vectors.to_bytes(vector / np.linalg.norm(vector))})
    figures = {"query_confidence": 70, "confidence": 0.8, "k": 2, "rounds": 1, "total_ms": 0, "context_tokens": 150}
    insert(RoutingOutcome, RoutingOutcome(course=course, fixed_tokens=800, reranking_tokens=600, **figures), outcomes)
    insert(OutcomeDetail, OutcomeDetail(answer="The exam is in room Z91. " * 8), details)


def add_cache(course):
    from django.utils import timezone

    from courses.models import CacheEntry

    usual = CacheEntry(course=course, status="answered", used_at=timezone.now(), expires_at=timezone.now())
    insert(CacheEntry, usual, [{"key": str(number), "question": f"Question {number}?"} for number in range(1000)])


def addresses(course):
    outcomes, own = (
        f"/admin/courses/routingoutcome/?course__id__exact={course.pk}",
        f"/admin/courses/course/{course.pk}",
    )
    return {
        "home": "/admin/",
        "dashboard, 30 days": f"{own}/dashboard/",
        "dashboard, whole term": f"{own}/dashboard/?start={(course.created_at - timedelta(DAYS)).date()}",
        "review": f"{own}/review/",
        "questions": outcomes,
        "questions, all courses": "/admin/courses/routingoutcome/",
        "questions, searched": f"{outcomes}&q=abcd",
        "questions, filtered": f"{outcomes}&status=refused&label=wrong",
        "questions, by confidence": f"{outcomes}&o=5",
        "saved answers": f"/admin/courses/cacheentry/?course__id__exact={course.pk}",
    }


def visit(client, address):
    """Seconds, and queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        started = time.perf_counter()
        status = client.get(address).status_code
        seconds = time.perf_counter() - started
    assert status == 200, (address, status)
    return seconds, len(queries)


def measure(total, repeats):
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from courses import tasks
    from courses.models import Course

    call_command("migrate", verbosity=0)
    course, user = Course.objects.create(code="BIG"), User.objects.create_user("teacher", is_staff=True)
    course.memberships.create(user=user)
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    add_cache(course)
    few = range(1, total + 1, total // FEW)  # over the whole term
    add_outcomes(course, few, total)
    tasks.store_totals()
    with_few = {name: visit(client, address)[1] for name, address in addresses(course).items()}
    rest = [number for number in range(1, total + 1) if number not in few]
    for first in range(0, len(rest), BATCH):
        add_outcomes(course, rest[first : first + BATCH], total)
    tasks.store_totals()
    print(f"{'page':26} {'median ms':>10} {'worst ms':>9} {'queries':>8} {f'with {FEW} rows':>14}")
    for name, address in addresses(course).items():
        times, queries = zip(*(visit(client, address) for _ in range(repeats)), strict=True)
        median, worst = statistics.median(times) * 1000, max(times) * 1000
        print(f"{name:26} {median:10.0f} {worst:9.0f} {max(queries):8} {with_few[name]:14}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outcomes", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[2]))
    with tempfile.TemporaryDirectory(prefix="askcourse-benchmark-") as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(ASKCOURSE_HOME=home, ASKCOURSE_LOG_LEVEL="WARNING", DJANGO_SETTINGS_MODULE="api.settings")
        import django

        django.setup()
        measure(max(options.outcomes, FEW), options.repeats)


if __name__ == "__main__":
    main()
