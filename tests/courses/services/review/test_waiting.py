import lxml.html
from django.db import connection
from django.test.utils import CaptureQueriesContext

from courses.models import ApprovedAnswer, Course, Membership
from courses.services.review import approved, staff_questions, waiting
from tests.courses.admin.pages import EXAM, outcome, words


def test_the_home_page_shows_what_waits_in_a_fixed_number_of_queries(db, staff_client):
    client = staff_client(Course.objects.create(code="ART1"))
    outcome(Course.objects.create(code="OTHER"), distress=True)
    with CaptureQueriesContext(connection) as of_one:
        assert words(client.get("/admin/"), "waiting") == "Nothing waits for you."
    queries, teacher = len(of_one), Membership.objects.get().user
    busy, worried = (Course.objects.create(code=code) for code in ("BUSY", "WORRIED"))
    for course in (busy, worried):
        Membership.objects.create(course=course, user=teacher)
    outcome(worried, distress=True)
    for _ in range(2):
        staff_questions.send_to_staff(outcome(busy, status="refused"))

    with CaptureQueriesContext(connection) as of_three:
        shown = client.get("/admin/")

    assert len(of_three) == queries
    assert lxml.html.fromstring(shown.text).xpath("//section/h2/text()") == ["WORRIED", "BUSY", "ART1"]
    assert words(shown, "waiting") == (
        "1 message may come from a student in distress 2 questions wait for your reply "
        "2 questions were refused or voted down Nothing waits for you."
    )


def test_a_replaced_or_unreadable_file_counts_before_anyone_has_asked(make_course, add_files):
    course = make_course({"exam.md": EXAM})
    source = approved.source_in(course.materials.get(), "The exam is in room Z91.")
    approved.save_approved(ApprovedAnswer(course=course, questions=["Where?"], text="Z91."), [source])
    assert waiting.counts([course]) == {course.pk: {}}

    add_files(course, {"exam.md": "The exam is online.", "broken.pdf": b"%PDF-1.4 no more"})

    assert waiting.counts([course]) == {course.pk: {"approved_answers": 1, "materials": 1}}


def test_a_source_counts_while_its_latest_sync_has_failed(db):
    course = Course.objects.create(code="CS101")
    source = course.sources.create(kind="folder", address="notes")
    source.syncs.create(course=course, state="failed", error="It is gone.")
    assert [item.text for item in waiting.items(course, waiting.counts([course])[course.pk])] == [
        "1 source could not be synced"
    ]
    source.syncs.create(course=course, state="done")
    assert waiting.counts([course]) == {course.pk: {}}
