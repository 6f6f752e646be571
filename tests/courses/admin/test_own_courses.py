"""Visits every address of the admin. They come from its URL patterns, so a new page is covered once it exists."""

import itertools
import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, reverse

from courses import tasks
from courses.admin.support.scoping import CourseScoped
from courses.models import ApprovedAnswer, Course, LtiInvitation, LtiPlatform
from courses.services.accounts import keys
from courses.services.ask import ask
from courses.services.materials import ingest, materials
from courses.services.review import approved, staff_questions
from courses.services.students.feedback import give_feedback
from tests.courses.admin.pages import EXAM, WHERE
from tests.courses.services.materials.archives import zipped

admin.autodiscover()

MARKUP = "<img src=x>{{ 7*7 }}"
SECRET = re.compile("SECRET101|secret-teacher|room Z91|img src=x")  # none can turn up in a random token
MODELS = {f"{model._meta.app_label}_{model._meta.model_name}": model for model in admin.site._registry}
# Every field by which one of the pages names a row. The rows that are numbered all have this number.
NUMBER = 900
NAMING = (
    "outcome",
    "outcomes",
    "question",
    "materials",
    "run",
    "link",
    "remove",
    "assistant",
    "dismiss",
    "course__id__exact",
)


@pytest.fixture
def secret(make_course):
    """A course with a row in every table of the admin, and markup wherever text can go."""
    course = make_course({"<img src=x>.md": f"{EXAM} Bring `{MARKUP}`."}, code="SECRET101")
    upload = SimpleUploadedFile("<img src=x>.zip", zipped({"<img src=x>.txt": "Labs are on Friday."}))
    ingest.take_uploads(course, [upload], materials.MaterialSettings())
    tasks.build_index(course.pk)
    ask(course.code, f"{WHERE} {MARKUP}")
    asked, material = course.outcomes.get(), course.materials.get(name="<img src=x>.md")
    give_feedback(asked, correct=False, comment=MARKUP)
    staff_questions.write_to_staff(asked, MARKUP)
    answer = ApprovedAnswer.objects.create(pk=NUMBER, course=course, questions=[MARKUP], text=MARKUP)
    approved.save_approved(answer, [approved.source_in(material, "Bring")])
    keys.create_key(MARKUP, [course])
    course.memberships.create(pk=NUMBER, user=User.objects.create_user("secret-teacher", is_staff=True))
    course.lti_links.create(platform=LtiPlatform.objects.create(name=MARKUP), title=MARKUP)
    LtiInvitation.objects.create(name=MARKUP)
    User.objects.get(username="secret-teacher").lti_accounts.create(subject=MARKUP)
    course.component_failures.create(kind="router", name="threshold", error=MARKUP, last_at=asked.created_at)
    for runs in (course.calibrations, course.evaluations):
        runs.create(pk=NUMBER, state="failed", error=MARKUP)
    course.split_tests.create(pk=NUMBER)
    course.notifications.create(kind="distress").deliveries.create(channel="webhook", error=MARKUP)
    return course


def named_patterns(patterns):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from named_patterns(pattern.url_patterns)
        elif pattern.name and pattern.name != "logout":  # those without a name only redirect to one that has
            yield pattern


def addresses():
    """Each address for each row, and the row's id if it has one."""
    for pattern in named_patterns(admin.site.get_urls()):
        model = next((MODELS[name] for name in MODELS if pattern.name.startswith(f"{name}_")), Course)
        rows = list(model.objects.values_list("pk", flat=True))
        assert rows or model._meta.app_label != "courses", f"Give the secret course a {model.__name__}."
        values = {
            "object_id": rows or [NUMBER],
            "id": rows,
            "pk": [NUMBER],
            "kind": ["website"],
            "page": [1],
            "app_label": sorted({known._meta.app_label for known in MODELS.values()}),
            "content_type_id": [ContentType.objects.get_for_model(Course).pk],
        }
        names = list(pattern.pattern.regex.groupindex)
        for chosen in itertools.product(*(values[name] for name in names)):
            arguments = dict(zip(names, chosen, strict=True))
            yield reverse(f"admin:{pattern.name}", kwargs=arguments), model, arguments.get("object_id")


def everything():
    models = [*apps.get_app_config("courses").get_models(), User]
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def body(response):
    return response.getvalue().decode()


def test_every_page_opens_for_an_operator_and_text_stays_text(secret, admin_client):
    seen = ""
    for address, model, _ in addresses():
        response = admin_client.get(address, {"q": "i"} if address.endswith("/csv/") else {})
        assert response.status_code < 500, address
        if response.get("Content-Type", "").startswith("text/html"):
            assert "<img src=x" not in response.text, address
            seen += response.text
        if address.endswith("/change/") and model.objects.exists():
            assert response.status_code == 200, address
    tried = admin_client.post(reverse("admin:courses_course_try", args=[secret.pk]), {"question": f"Bring? {MARKUP}"})
    assert "<img src=x" not in tried.text and "&lt;img src=x&gt;{{ 7*7 }}" in seen


def test_staff_of_another_course_get_nothing_and_change_nothing(secret, staff_client):
    own = Course.objects.create(code="OWN")
    client = staff_client(own)
    asked = secret.outcomes.get()
    numbers = {NUMBER, secret.pk, asked.pk, asked.staff_question.pk, secret.materials.first().pk}
    acts = {"post": "yes", "label": "wrong", "reply": "Hello", "step": "withdraw-now", "delete": "1"}
    before = everything()

    assert all(
        isinstance(admin.site._registry[m], CourseScoped) for m in MODELS.values() if m._meta.app_label == "courses"
    )
    for address, model, row in list(addresses()):  # before they add rows of their own
        responses = [client.get(address), client.post(address, acts)]
        if row is not None and (model, row) != (Course, own.pk):
            assert {response.status_code for response in responses} <= {302, 403, 404, 405}, address
        elif row is not None and not address.endswith(("/build/", "/change/")):  # their own page, with others' rows
            for number in numbers:
                named = dict.fromkeys(NAMING, number)
                responses += [client.get(address, named), client.post(address, acts | named)]
        elif row is None:
            responses += [client.get(address, {"course__id__exact": secret.pk}), client.get(address, {"q": "e"})]
            responses += [client.post(address, {"dismiss": secret.pk}), *every_action(client, address, model)]
        for response in responses:
            assert response.status_code < 500 and not SECRET.search(body(response)), address

    after = everything()
    for model, rows in before.items():
        assert all(row in after[model] for row in rows if row.get("code") != "OWN"), model
        assert not [row for row in after[model] if row not in rows and row.get("course_id") == secret.pk], model


def every_action(client, address, model):
    """Of a list, on all rows there are."""
    if address != reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"):
        return []
    chosen = {"_selected_action": list(model.objects.values_list("pk", flat=True)), "post": "yes"}
    names = ["delete_selected", *(name for name in admin.site._registry[model].actions or () if isinstance(name, str))]
    return [
        client.post(address, chosen | {"action": name, "select_across": across}) for name in names for across in "01"
    ]


def test_autocompletion_names_no_other_course(secret, staff_client):
    client, offered = staff_client(Course.objects.create(code="OWN")), ""

    for model in apps.get_app_config("courses").get_models():
        for field in (field for field in model._meta.get_fields() if field.concrete and field.is_relation):
            asked = {"app_label": "courses", "model_name": model._meta.model_name, "field_name": field.name}
            offered += client.get(reverse("admin:autocomplete"), asked).text

    assert "OWN" in offered and not SECRET.search(offered)


def test_whoever_is_not_signed_in_is_sent_to_sign_in(secret):
    for address, _, _ in addresses():
        response = Client().get(address)
        assert address == "/admin/login/" or response.url.startswith("/admin/login/"), address
