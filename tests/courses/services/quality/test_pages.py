import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from lxml import html

from courses.access import Caller
from courses.models import Calibration, Course, Evaluation, SplitTest
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.quality import calibrations
from tests.courses.admin.pages import form_values, words

PAGES = ["calibration", "labels", "evaluation", "propose", "split_test"]


def address(name, course):
    return reverse(f"admin:courses_course_{name}", args=[course.pk])


def proposal(client, course, **changes):
    """The form as a browser would send it."""
    page = html.fromstring(client.get(address("propose", course)).text)
    sent = {}
    for name, value in next(form for form in page.forms if "most" in form.fields).form_values():
        sent.setdefault(name, []).append(value)
    return sent | changes


def test_a_teacher_imports_calibrates_and_undoes(course, labels, staff_client, worker):
    client, page = staff_client(course), address("calibration", course)

    def post(action, **data):
        worker(lambda: client.post(page, {"action": action, **data}))
        return client.get(page).text

    assert "cannot even begin with fewer than 59" in post("calibrate")
    assert "Questions imported: 22." in post("import", file=SimpleUploadedFile("set.csv", labels().read_bytes()))
    assert "target is saved" in post("target", error_percent=35, confidence_percent=90)
    assert "Waiting" in client.post(page, {"action": "dry-run"}, follow=True).context["runs"][0][1]
    assert "worker is not running" in client.get(page).text
    text = post("calibrate")
    assert "Calibrated on" in text
    assert "<polyline" in text

    courses.configure(courses.find_course("CS101"), ["retriever=bm25"])
    assert "is stale" in client.get(page).text
    run = calibrations.in_force(course).pk
    assert "This course is not calibrated" in post("undo", run=run)
    assert "not in force" in post("undo", run=run)
    assert "removed: 22" in post("forget")


def test_a_bad_file_or_target_is_refused_on_the_form(course, staff_client):
    client, page = staff_client(course), address("calibration", course)
    file = SimpleUploadedFile("set.csv", b"question,material\nWhere?,drama.md\nWhen?,<b>x</b>.md")
    text = client.post(page, {"action": "import", "file": file}).text
    assert "Line 3: the course has no material called &#x27;&lt;b&gt;" in text
    assert "less than or equal to 99.9" in client.post(page, {"action": "target", "confidence_percent": 100}).text
    assert not course.labelled_questions.exists()


def test_a_proposal_is_evaluated_then_tested_live_then_adopted(course, staff_client, worker):
    client, question = staff_client(course), "Where is the <b>drama</b> exam held?"
    ask("CS101", question)
    sent = proposal(client, course, questions="past", **{"verdict.answer": "1", "verdict.caveat": "1"})
    worker(lambda: client.post(address("propose", course), sent))
    run = course.evaluations.get()
    assert run.changes == {"verdict": {"answer": 1, "caveat": 1}}
    assert question not in str(run.result)
    text = client.get(address("evaluation", course)).text
    assert "1 of 1 replies changed" in text
    assert "&lt;b&gt;drama" in text
    assert courses.find_course("CS101").configuration == course.configuration

    client.post(address("evaluation", course), {"action": "live", "run": run.pk})
    for student in range(40):
        ask("CS101", question, Caller(user=str(student)))
    assert "B is higher" in client.get(address("split_test", course)).text
    client.post(address("split_test", course), {"action": "adopt", "run": course.split_tests.get().pk})
    assert ask("CS101", question)["status"] == "refused"


def test_an_invalid_or_empty_proposal_starts_nothing(course, staff_client):
    client, page = staff_client(course), address("propose", course)
    assert "Nothing was started" in client.post(page, proposal(client, course, **{"verdict.answer": "0.1"})).text
    assert "Change at least one" in client.post(page, proposal(client, course, action="live")).text
    assert "no labelled questions" in client.post(page, proposal(client, course)).text
    assert not Evaluation.objects.exists()
    assert not SplitTest.objects.exists()


@pytest.mark.parametrize("page", PAGES)
def test_staff_reach_nothing_of_another_course(db, staff_client, page):
    own, other = Course.objects.create(code="OWN"), Course.objects.create(code="OTHER")
    client = staff_client(own)
    assert client.get(address(page, own)).status_code == 200
    assert client.get(address(page, other)).status_code == 404
    assert client.post(address(page, other), {"action": "calibrate"}).status_code == 404
    if model := {"calibration": Calibration, "evaluation": Evaluation, "split_test": SplitTest}.get(page):
        assert client.get(address(page, own), {"run": model.objects.create(course=other).pk}).status_code == 404


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"generator": "openai-compatible"}, "needs a language model"),
        ({"llm.provider": "nobody"}, "nobody"),
        pytest.param(
            {"retriever": "pgvector"},
            "needs PostgreSQL",
            marks=pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL may have pgvector"),
        ),
    ],
)
def test_what_the_settings_page_refuses_is_neither_evaluated_nor_tested(course, staff_client, command, change, why):
    client, (setting,) = staff_client(course), [f"{key}={value}" for key, value in change.items()]
    ask("CS101", "Where is the drama exam held?")
    sent = proposal(client, course, questions="past", **change)
    for action in ("compare", "live"):
        assert why in words(client.post(address("propose", course), sent | {"action": action}), "errornote")
    settings = form_values(client.get(address("settings", course)), "verdict.answer")
    assert why in words(client.post(address("settings", course), settings | change), "errornote")
    assert why in command("evaluate", "CS101", "--past", "--propose", setting).err
    assert why in command("configure", "CS101", setting).err
    assert not Evaluation.objects.exists()
    assert not SplitTest.objects.exists()
