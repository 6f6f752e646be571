"""Messages that are more or less than one question, as the student and the staff see them."""

import pytest
from django.urls import reverse

from courses.access import Caller
from courses.models import ApprovedAnswer, Material, Turn
from courses.services.ask import ask
from courses.services.metrics.metrics import metrics
from courses.services.review import review
from ragcore.messages.small_talk import NOBODY_IS_WATCHING
from tests.api.student.conftest import ANY_EVIDENCE

HOPELESS = "i feel like there is no hope left for me and i cant keep going"
ESSAY = {"essay.md": "# Essay\n\nThe essay is due on 3 May."}
STACKS = """# Stacks

A stack is a collection in which the item added last is removed first. Plates are piled up in the same way.

```python
plates = []
plates.append("blue")
```

# Worked example

Push 4 and then 7. Popping now gives 7.
"""


def test_distress_outlasts_the_cache_and_an_approved_answer_and_heads_the_review(make_course, staff_client):
    course = make_course(ESSAY)
    first, again = ask("CS101", HOPELESS), ask("CS101", HOPELESS)
    ApprovedAnswer.objects.create(course=course, questions=[HOPELESS], text="Come and see me.")
    approved = ask("CS101", HOPELESS)
    client = staff_client(course)
    page = client.get(reverse("admin:courses_course_review", args=[course.pk])).text

    assert again["cached"] and approved["answer"] == "Come and see me."
    assert first["support"] == again["support"] == approved["support"] != ""
    assert page.count(HOPELESS) == 3 and page.rindex(HOPELESS) < page.index("Spot check")
    seen = {"outcomes": " ".join(str(one.pk) for one in review.in_distress(course)), "label": "settle"}
    client.post(reverse("admin:courses_course_label", args=[course.pk]), seen)
    assert not review.in_distress(course)


def test_staff_reply_to_a_student_in_distress(make_course, student, staff_client):
    course = make_course(ESSAY)
    asker = student(course)
    asker.ask(HOPELESS)
    client, address = staff_client(course), reverse("admin:courses_course_reply", args=[course.pk])
    distress = review.in_distress(course).get().pk

    client.post(address, {"distress": distress, "reply": " "})
    assert review.in_distress(course) and asker.replies() == []
    client.post(address, {"distress": distress, "reply": "Please come by today."})
    assert not review.in_distress(course) and "Please come by today." in asker.replies()[0]["html"]


def test_small_talk_is_no_refusal_and_only_what_is_not_covered_is_a_gap(make_course):
    course = make_course(ESSAY, configure=["verdict.caveat=1", "verdict.answer=1"])
    uncovered, unsure = "Which planet has the most moons?", "When is the essay due?"
    for message in ("hello there", "thanks so much", "i need help please", uncovered, unsure):
        ask("CS101", message)

    assert metrics(course)["decisions"] == metrics(course)["by_status"]["refused"] == 2
    assert {group.question for group in review.troubled_groups(course)} == {uncovered, unsure}
    assert [group.question for group in review.gaps(course, course.outcomes.all())] == [uncovered]


def test_each_request_for_more_brings_something_new_until_there_is_none(make_course):
    make_course({"stacks.md": STACKS}, configure=ANY_EVIDENCE)
    messages = ["What is a stack?", "thanks!", "show me the code", "can u give an example", "i still dont get it"]
    _, _, code, example, *_, last = (
        ask("CS101", message, Caller("s"), conversation="c") for message in [*messages, "go on", "tell me more"]
    )

    assert "plates.append" in code["answer"] and "Push 4" in example["answer"]
    assert (last["reason"], last["citations"]) == ("needs-detail", [])


def test_a_request_for_more_shows_nothing_that_was_hidden_since(make_course):
    make_course({"stacks.md": STACKS} | ESSAY, configure=ANY_EVIDENCE)
    ask("CS101", "What is a stack?", Caller("s"), conversation="c")
    Material.objects.filter(name="stacks.md").update(staff_only=True)

    assert "plates" not in str(ask("CS101", "show me the code", Caller("s"), conversation="c"))


def test_the_page_shows_a_suggestion_and_whom_to_contact_and_an_older_turn(make_course, student):
    settings = ["verdict.caveat=1", "verdict.answer=1", "messages.contact=Ask <b>the tutor</b>."]
    asker = student(make_course(ESSAY, configure=settings))
    html = asker.ask("When is the essay due?", conversation="c")["html"]
    turn = Turn.objects.get()
    del turn.answer["reason"], turn.answer["support"], turn.answer["related"][0]["quote"]
    turn.save()

    assert "not sure" in html and "due on 3 May" in html and "Ask &lt;b&gt;the tutor" in html
    assert "These come closest" in asker.get("conversations/c")[0]["html"]


@pytest.mark.parametrize(
    ("message", "support"),
    [("When is the essay due? I want to die.", 1), ("When is the essay due? Where is the lab?", 0)],
)
def test_a_withdrawn_turn_keeps_its_support_message_and_loses_its_answer(make_course, student, message, support):
    course = make_course(ESSAY, configure=ANY_EVIDENCE)
    ApprovedAnswer.objects.create(course=course, questions=["Where is the lab?"], text="In the cellar.")
    asker = student(course)
    assert "3 May" in asker.ask(message, conversation="c")["html"]
    if support:
        Material.objects.update(staff_only=True)
    else:
        assert "In the cellar." in asker.get("conversations/c")[0]["html"]
        ApprovedAnswer.objects.all().delete()

    html = asker.get("conversations/c")[0]["html"]
    assert "no longer available" in html and html.count(NOBODY_IS_WATCHING) == support


def test_the_command_is_picked_out_of_an_answer_once(make_course):
    make_course({"run.md": "# Tests\n\nRun the tests like this:\n\n```sh\nmake tests\n```"}, configure=ANY_EVIDENCE)
    messages = ["How do I run the tests?", "so whats the exact command", "show me the code"]
    _, command, again = (ask("CS101", message, Caller("s"), conversation="c") for message in messages)

    assert "make tests" in command["answer"] and again["reason"] == "needs-detail"
