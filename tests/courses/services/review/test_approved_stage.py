from django.db import connection
from django.test.utils import CaptureQueriesContext

from courses.models import ApprovedAnswer
from courses.services.ask import ask
from courses.services.review.approved import save_approved, source_in

EXAM = "The midterm exam is on October 14 in Room 210."
QUESTION, APPROVED = "When is the midterm exam?", "On October 14, and bring a pencil."


def approve(course, quote=None):
    sources = [source_in(course.materials.get(), quote)] if quote else []
    save_approved(answer := ApprovedAnswer(course=course, questions=[QUESTION], text=APPROVED), sources)
    return answer


def test_it_wins_over_the_cache_and_is_never_cached(make_course):
    course = make_course({"exam.md": EXAM})
    assert not ask("CS101", QUESTION)["from_staff"]
    approved = approve(course, EXAM)

    for use_cache in (True, False):
        answer = ask("CS101", QUESTION, use_cache=use_cache)
        assert (answer["answer"], answer["from_staff"], answer["cached"]) == (APPROVED, True, False)
        assert (answer["status"], answer["citations"][0]["quote"]) == ("answered", EXAM)
    assert course.outcomes.filter(from_staff=True).count() == 2
    approved.delete()
    assert ask("CS101", QUESTION)["answer"] == EXAM


def test_it_needs_the_same_meaning_and_no_materials(make_course):
    approve(make_course())
    same = ["when is the midterm exam", "Hi, can you tell me when the midterm exam is?", "When's the midterm exam?"]
    other = ["Where is the midterm exam?", "When is the midterm exam 2?", "When is the final exam?", "Hello?"]

    assert [question for question in same + other if ask("CS101", question)["from_staff"]] == same


def test_a_follow_up_finds_it(make_course):
    approve(make_course())
    ask("CS101", "Where is the midterm exam?", conversation="1")

    assert ask("CS101", "When is it?", conversation="1")["from_staff"]


def test_it_is_left_out_when_its_citations_fail_the_filters(make_course):
    approve(make_course({"exam.md": EXAM}, metadata={"week": 6}), EXAM)

    assert [ask("CS101", QUESTION, filters={"week": week})["from_staff"] for week in (6, 7)] == [True, False]


def test_a_plain_question_makes_no_query_for_approvals_turns_or_spending(make_course):
    make_course({"exam.md": EXAM})
    ask("CS101", QUESTION)

    with CaptureQueriesContext(connection) as queries:
        ask("CS101", QUESTION)

    selects = [query["sql"] for query in queries if query["sql"].split()[0] == "SELECT"]
    tables = [sql.rpartition("FROM ")[2].split()[0].strip('"') for sql in selects]
    assert tables == ["courses_course", "courses_material", "courses_cacheentry", "courses_material"]  # for their ids
