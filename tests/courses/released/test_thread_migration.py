"""Each question that was sent to the staff of 0.1.0 becomes a thread, with its reply."""

import uuid
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from courses.backup.restoring import drop_tables
from courses.models import StaffQuestion

RELEASED = [("courses", "0001_initial")]
THEN = datetime(2026, 3, 1, 9, tzinfo=UTC)
FIGURES = {"query_confidence": 0, "confidence": 0, "k": 0, "rounds": 0, "total_ms": 0}


@pytest.mark.django_db(transaction=True)
def test_replies_and_dismissals_are_kept():
    replied = {"reply": "In lot B.", "replied_at": THEN}
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    drop_tables()
    MigrationExecutor(connection).migrate(RELEASED)
    old = MigrationExecutor(connection).loader.project_state(RELEASED).apps
    try:
        course = old.get_model("courses", "Course").objects.create(code="CS101", folded_code="cs101")
        for state in ({}, {"dismissed": True}, replied, replied | {"dismissed": True}):
            outcome = course.outcomes.create(answer_id=uuid.uuid4(), **FIGURES)
            old.get_model("courses", "StaffQuestion").objects.create(outcome=outcome, **state)
    finally:
        MigrationExecutor(connection).migrate(latest)

    threads, reply = StaffQuestion.objects.order_by("pk"), [(True, "In lot B.", THEN)]
    assert [(one.state, list(one.messages.values_list("from_staff", "text", "created_at"))) for one in threads] == [
        ("waiting", []),
        ("dismissed", []),
        ("replied", reply),
        ("replied", reply),
    ]
    assert threads.last().updated_at == THEN
