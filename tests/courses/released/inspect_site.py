"""Uses the site of make.py as its students, its LMS and its teacher would. It runs in a process of that site."""

import re

from django.apps import apps
from django.contrib import admin
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from courses import navigation
from courses.components import pipeline_for
from courses.models import Course
from courses.services.index import build_runner
from courses.services.materials import edits
from courses.services.metrics.metrics import metrics
from courses.services.privacy.student_data import export_student
from courses.services.quality import calibrations
from tests.courses.released.make import API_KEY, PARKING, PASSWORD, TRIP, WHERE


def upgrade_and_inspect(backup=""):
    call_command(*(["restore", backup] if backup else ["migrate", "--skip-checks"]), verbosity=0)
    course = Course.objects.get()
    students_records_remain(course)
    the_lms_gets_answers()
    the_teachers_pages_open(course)
    assert calibrations.why_stale(calibrations.in_force(course), course)
    assert course.configuration["verdict"]["refit_for"] != pipeline_for(course).components.scoring
    calibrations.undo(course)
    assert "verdict" not in course.configuration and course.configuration["cache"] == {"size": 50}
    edits.reread(course.materials.filter(name="botany.md"))
    build_runner.build_now(course)
    the_lms_gets_answers()


def students_records_remain(course):
    right, refused = export_student(course, "ana")["questions"]
    assert (right["question"], right["label"], right["citations"][0]["material"]) == (WHERE, "right", "botany.md")
    assert [metrics(course)[name] for name in ("decisions", "right", "mean_rating")] == [2, 1, 1]
    assert (refused["rating"], refused["staff_reply"]) == (1, "In the north lot.")


def the_lms_gets_answers():
    lms = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {API_KEY}"})

    def ask(question, **more):
        answer = lms.post("/api/v1/courses/CS101/ask/", {"question": question, **more}, "application/json").json()
        assert not answer["degraded"], answer
        return answer

    botany = ask(WHERE, user="ana", filters={"week": 1})
    assert "room 102" in botany["answer"] and "room 102" in lms.get(botany["citations"][0]["url"]).text
    assert "room 102" in ask(WHERE, user="ana")["answer"]
    assert ask(PARKING)["citations"][0]["material"] == "drama.md"
    assert "Orta" not in ask(TRIP)["answer"]
    assert "is 42" not in ask("What is the answer to problem one?")["answer"]


def the_teachers_pages_open(course):
    teacher = Client(SERVER_NAME="localhost")
    assert teacher.login(username="teacher", password=PASSWORD)
    admin.autodiscover()
    addresses = [page.address for group in navigation.groups(course, "") for page in group.pages]
    for model in filter(admin.site.is_registered, apps.get_app_config("courses").get_models()):
        if model.__name__ not in ("ApiKey", "LtiAccount", "LtiPlatform"):  # the operator's
            name = f"admin:courses_{model._meta.model_name}_change"
            addresses += [reverse(name, args=[pk]) for pk in model.objects.values_list("pk", flat=True)]
    shown = ""
    for address in addresses:
        response = teacher.get(address, follow=True)
        assert response.status_code == 200, address
        shown += response.text
    assert re.search("At most 35% of the answers.*of 5 replies changed.*Running since", shown, re.DOTALL)
