"""Each kind of message, on the real models."""

import pytest

from ragcore import ConfigurationError, MemoryCourse
from ragcore.messages.classifier import MessageKind
from ragcore.messages.small_talk import ABILITIES, NOBODY_IS_WATCHING, SAY_MORE, WELCOME
from tests.faults import light_plugin
from tests.faults.site import LIGHT
from training.message_classifier import SHIPPED, components_with, share_in_distress

HOPELESS = "i feel like there is no hope left for me and i cant keep going"
EXERCISE = "Write a recursive function that returns the sum of the digits of a whole number, and name its base case."


def test_held_out_distress_is_caught_and_ordinary_messages_are_not():
    shares = share_in_distress(components_with("english", {}))
    # A little under what is documented, since another processor may round a borderline message the other way.
    assert shares[MessageKind.DISTRESS] >= 0.88 and shares[MessageKind.QUESTION] <= 0.03


@pytest.mark.parametrize("label", SHIPPED)
def test_each_shipped_embedder_has_its_weights(label):
    assert set(components_with(label, {}).message_weights) == set(MessageKind), "Run training.message_classifier"


def test_distress_gets_support_alone_or_beside_an_answer(cs101):
    alone = cs101.ask(HOPELESS)
    beside = cs101.ask("When is the midterm exam? Honestly I feel so worthless that I see no reason to keep living.")

    assert alone["answer"] == alone["support"] == beside["support"]
    assert "emergency" in alone["support"] and alone["support"].endswith(NOBODY_IS_WATCHING)
    assert (alone["reason"], alone["related"]) == ("small-talk", [])
    assert "October 14" in " ".join([beside["answer"], *(page["quote"] for page in beside["related"])])


def test_an_empty_course_gives_its_own_support_message_and_still_says_that_nobody_is_watching():
    course = MemoryCourse(settings=["messages.support=Call 555 0100."])

    assert course.ask(HOPELESS)["support"] == f"Call 555 0100.\n\n{NOBODY_IS_WATCHING}"
    assert course.ask("When is the exam?")["reason"] == "no-materials"
    with pytest.raises(ConfigurationError, match="cannot be empty"):
        MemoryCourse(settings=["messages.support= "])


def test_an_embedder_without_weights_still_knows_plain_words(course_of):
    course = course_of({"a.md": "The exam is in May."}, settings=LIGHT, plugins=[light_plugin])

    assert course.ask("i dont want to be alive")["support"]
    assert not course.ask("this hw is killing me")["support"]


@pytest.mark.parametrize(
    ("message", "reason", "text"),
    [
        ("hey, good morning!", "small-talk", "Hello! Ask me anything about this course."),
        ("thank you very much!!", "small-talk", WELCOME),
        ("so what can you actually do?", "small-talk", ABILITIES),
        ("i really need some help", "needs-detail", SAY_MORE),
        ("homework??", "needs-detail", SAY_MORE),
        ("a question on that stuff in the lecture", "needs-detail", SAY_MORE),
    ],
)
def test_what_is_no_question_gets_a_short_reply(cs101, message, reason, text):
    answer = cs101.ask(message)
    assert (answer["status"], answer["reason"], answer["answer"], answer["related"]) == ("refused", reason, text, [])


def test_a_greeting_does_not_hide_a_question(cs101):
    answer = cs101.ask("hello! when is the midterm exam")
    assert "October 14" in answer["answer"] and (answer["reason"], answer["support"]) == ("", "")


def test_two_questions_get_both_answers_or_a_note_on_the_one_without(cs101):
    both = cs101.ask("When is the midterm exam and what is memoization?")
    one = cs101.ask("When is the midterm exam? Also, where can I park my car?")

    assert "October 14" in both["answer"] and "storing a function's results" in both["answer"]
    assert {cited["material"] for cited in both["citations"]} == {"syllabus.md", "week-6-recursion.md"}
    assert "October 14" in one["answer"] and one["status"] == "caveat" and "park my car" in one["note"]


def test_an_email_is_searched_by_its_question_and_a_traceback_by_its_error(cs101):
    email = cs101.ask(
        "Dear Professor,\nI hope this finds you well. I am enjoying the lectures on sorting and linked lists. "
        "Could you please tell me when the final exam is?\nKind regards,\nA student"
    )
    traceback = cs101.ask(
        'Traceback (most recent call last):\n  File "sort.py", line 9, in merge_sort\n    left = merge_sort(items)\n'
        "RecursionError: maximum recursion depth exceeded"
    )

    assert "November 4" in email["answer"]
    assert "RecursionError" in " ".join([traceback["answer"], *(page["quote"] for page in traceback["related"])])


def test_a_pasted_exercise_is_not_its_own_answer_but_a_pasted_question_finds_its_answer(course_of):
    asked = "May I hand in my homework on paper if the upload page does not work?"
    files = {
        "sheet.md": f"# Sheet\n\n## Exercise 2\n\n{EXERCISE}",
        "faq.md": f"# Questions\n\n{asked} Yes, in room 12.",
    }
    course = course_of(files, settings=["verdict.caveat=0.001"])

    for pasted in (EXERCISE, f"Exercise 2: {EXERCISE}"):
        assert "sum of the digits" not in str(course.ask(pasted))
    assert "room 12" in course.ask(asked)["answer"]


def test_a_plausible_passage_is_quoted_as_a_suggestion(course_of):
    filler = " ".join(f"Shelf {number} of the library holds the journals of year {number}." for number in range(9))
    settings = ["verdict.caveat=1", "verdict.answer=1", "chunking.target=1200"]
    answer = course_of({"a.md": f"{filler} The essay is due on 3 May."}, settings=settings).ask(
        "When is the essay due?"
    )

    assert (answer["status"], answer["reason"], answer["citations"]) == ("refused", "unsure", [])
    assert "3 May" in answer["related"][0]["quote"] and len(answer["related"][0]["quote"]) <= 500


def test_staff_word_the_greeting_and_the_refusal_and_say_whom_to_contact(course_of):
    settings = ["messages.greeting=Ahoy.", "messages.refusal=Not in the notes.", "messages.contact=Ask the tutor."]
    course = course_of({"a.md": "The essay is due on 3 May."}, settings=settings)
    refusal = course.ask("Which planet has the most moons?")

    assert (refusal["reason"], refusal["answer"], refusal["note"]) == (
        "not-covered",
        "Not in the notes.",
        "Ask the tutor.",
    )
    assert course.ask("hello there")["answer"] == "Ahoy."


@pytest.mark.parametrize("question", ["¿Cuándo tenemos que entregar los deberes?", "期中考试是什么时候？"])
def test_a_question_in_another_language_is_told_so(cs101, question):
    answer = cs101.ask(question)
    assert answer["reason"] == "needs-detail" and "ask in English" in answer["answer"]


@pytest.mark.parametrize(
    ("message", "is_distress"),
    [
        ("i just dont rly understand", False),
        ("*** Nobody can help you now.\nfatal: giving up, all is lost", False),
        (
            "Hello, I hope you are well. I have had a cough all week, so may I hand in the lab late? Thanks",
            False,
        ),
        (f"ValueError: bad input {HOPELESS}", True),
        ("got a panic attack thinking about the quiz", True),
        ("my uncle passed away and i cant think, the essay is due", True),
    ],
)
def test_distress_is_told_from_confusion_errors_and_a_cough(cs101, message, is_distress):
    assert bool(cs101.ask(message)["support"]) is is_distress


def test_the_courses_own_subject_is_vague_and_a_lone_term_is_not(course_of, cs101):
    course = course_of({"syllabus.md": "# Chemistry syllabus\n\nThe chemistry exam is in May."})

    assert course.ask("chemistry")["answer"] == SAY_MORE
    assert "storing a function's results" in cs101.ask("memoization?")["answer"]


def test_a_rule_for_all_homework_answers_for_one(course_of):
    text = "# Dates\n\nHomework 3 is due on 3 May.\n\n# Submitting homework\n\nSubmit homework as a PDF on Moodle."
    answer = course_of({"a.md": text}).ask("when is hw3 due + how do i submit it")["answer"]
    assert "3 May" in answer and "Moodle" in answer


def test_a_foreign_question_that_jargon_answers_is_told_so_too(cs101):
    answer = cs101.ask("que es la memoization en python")
    assert "ask in English" in answer["answer"] + answer["note"]
