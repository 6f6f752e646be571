"""Staff whom an earlier release took from an LMS still follow it, and others still do not."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from courses.backup.restoring import drop_tables
from courses.models import Membership

RELEASED = [("courses", "0001_initial"), ("auth", "0012_alter_user_first_name_max_length")]


@pytest.mark.django_db(transaction=True)
def test_memberships_know_whether_they_came_from_an_lms():
    drop_tables()
    old = MigrationExecutor(connection).migrate(RELEASED).apps.get_model
    try:
        course = old("courses.Course").objects.create(code="OLD", folded_code="old")
        launched, invited = (old("auth.User").objects.create(username=name) for name in ("lti-1", "invited"))
        old("courses.LtiAccount").objects.create(issuer="https://lms.example.edu", subject="1", user=launched)
        for user in (launched, invited):
            old("courses.Membership").objects.create(course=course, user=user)
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())

    assert dict(Membership.objects.values_list("user__username", "from_lms")) == {"lti-1": True, "invited": False}
