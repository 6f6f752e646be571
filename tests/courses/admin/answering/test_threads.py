import pytest

from courses.models import Course
from courses.services.review import staff_questions
from ragcore import InvalidInput
from tests.courses.admin.pages import form_values, outcome, page, words


@pytest.fixture
def course(home):
    return Course.objects.create(code="CS101")


@pytest.fixture
def asked(course):
    outcome(course, "Somebody else's?", student="ben", conversation="2")
    outcome(course, "When is lab 2?", "On Friday.", student="ana", conversation="1")
    asked = outcome(course, "May I miss it?", status="refused", student="ana", conversation="1")
    outcome(course, "Afterwards?", student="ana", conversation="1")
    staff_questions.send_to_staff(asked)
    return asked


def test_a_thread_keeps_every_message_and_waits_while_the_student_has_the_last_word(course, asked, staff_client):
    client = staff_client(course)
    review = client.get(page("review", course))
    first = form_values(review, "seen") | {"reply": "Only if you are ill."}

    for _ in "twice":
        sent = client.post(page("reply", course), first, follow=True)
    assert not staff_questions.waiting(course) and "new message" not in sent.text
    staff_questions.write_to_staff(asked, "I am ill.")
    assert staff_questions.waiting(course)
    assert "not dismissed" in client.post(page("reply", course), first | {"dismiss": ""}, follow=True).text
    assert "new message" in client.post(page("reply", course), first | {"reply": "Get well."}, follow=True).text

    assert list(asked.staff_question.messages.values_list("text", flat=True)) == [
        "Only if you are ill.",
        "I am ill.",
        "Get well.",
    ]
    listed = words(client.get(page("threads", course), {"q": "WELL", "state": "replied"}))
    assert all(part in listed for part in ("When is lab 2?", "On Friday.", "Only if", "instructor-of-", "Get well."))
    assert "Somebody else" not in listed and "Afterwards" not in listed
    assert "None matches" in client.get(page("threads", course), {"state": "waiting"}).text


def test_a_student_cannot_flood_a_thread_or_write_in_a_closed_one(asked):
    for number in range(staff_questions.MOST_UNANSWERED):
        thread = staff_questions.write_to_staff(asked, f"Hello {number}")
    with pytest.raises(InvalidInput, match="wait for the staff"):
        staff_questions.write_to_staff(asked, "Anyone?")

    staff_questions.dismiss(thread)
    with pytest.raises(InvalidInput, match="closed"):
        staff_questions.write_to_staff(asked, "Anyone?")

    staff_questions.reply_to(thread, "Sorry for the wait.")
    assert staff_questions.write_to_staff(asked, "Thanks.").state == "waiting"
