from django.db import connection
from django.test.utils import CaptureQueriesContext

from courses.models import ApprovedAnswer
from courses.services.ask import ask
from courses.services.review.approved import save_approved, source_in
from courses.services.review.matching import similar_approved
from plugins.matchers.learned import LearnedMatcher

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


FAQ = {
    "Are lectures recorded?": "Yes, and each is online by the evening.",
    "When is lab 2 due?": "On 3 March.",
    "Which notes are allowed?": "Handwritten ones.",
    "How much is the group project worth?": "A fifth of the grade.",
}


def with_faq(course, faq=FAQ):
    for question, text in faq.items():
        save_approved(ApprovedAnswer(course=course, questions=[question], text=text), [])
    return course


def test_a_rewording_gets_it_with_the_question_that_staff_answered(make_course):
    with_faq(make_course({"exam.md": EXAM}))
    typed = ["Will the lectures be recorded?", "lab two deadline?", "what notes can we use", "group proj is what %"]

    answers = [ask("CS101", question) for question in typed]

    assert {answer["matched_question"]: answer["answer"] for answer in answers} == FAQ


def test_another_question_in_like_words_is_neither_given_it_nor_offered_it(make_course):
    with_faq(make_course({"exam.md": EXAM}))

    for question in ("When is lab 3 due?", "Which notes are not allowed?", "Are lectures compulsory?", QUESTION):
        answer = ask("CS101", question)
        assert (answer["from_staff"], answer["matched_question"], answer["similar_questions"]) == (False, "", [])


def test_a_near_miss_is_offered_for_as_long_as_it_is_approved(make_course):
    course = with_faq(make_course({"exam.md": EXAM}))

    answer = ask("CS101", "When is the lab due?")
    assert not answer["from_staff"] and answer["similar_questions"] == ["When is lab 2 due?"]
    course.approved_answers.all().delete()
    assert ask("CS101", "When is the lab due?")["similar_questions"] == []


def test_each_of_two_questions_gets_its_own(make_course):
    with_faq(make_course({"exam.md": EXAM}))

    answer = ask("CS101", "Will lectures be recorded? When is the midterm exam?")

    assert answer["answer"] == f"{FAQ['Are lectures recorded?']}\n\n{EXAM}"
    assert (answer["from_staff"], answer["matched_question"]) == (False, "Are lectures recorded?")


def test_in_another_language(make_course):
    faq = {"¿Cuándo se entrega el ensayo?": "El 3 de marzo."}
    with_faq(make_course(language="es"), faq)

    assert ask("CS101", "¿Cuándo hay que entregar el ensayo?")["answer"] == "El 3 de marzo."
    assert not ask("CS101", "¿Cuándo es el examen?")["from_staff"]


def test_without_its_matcher_the_same_words_still_find_it(make_course, monkeypatch):
    with_faq(make_course({"exam.md": EXAM}))
    monkeypatch.setattr(LearnedMatcher, "match", lambda self, request: [2.0] * len(request.known))

    assert ask("CS101", "hi, are the lectures recorded")["from_staff"]
    answer = ask("CS101", QUESTION)
    assert (answer["answer"], answer["degraded"]) == (EXAM, ["matcher:learned"])


def test_the_form_can_find_what_staff_have_answered_already(make_course):
    course = with_faq(make_course())
    course.approved_answers.update(copied=True)

    assert [str(one) for one in similar_approved(course, "do you record the lectures")] == ["Are lectures recorded?"]
    assert similar_approved(course, "Where can I park?") == []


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
