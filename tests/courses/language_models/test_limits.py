import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
import time_machine
from django.db import connection
from django.urls import reverse

from courses.services.ask import ask
from courses.services.course.courses import configure
from courses.services.metrics import spending
from tests.api.serving import eventually
from tests.courses.language_models.scripted import says, slowly
from tests.courses.language_models.texts import CALL_USD, DATE, MIDTERM, QUOTED


def at_once(count, **how):
    together = threading.Barrier(count)

    def student(_):
        together.wait()
        try:
            return ask("CS101", MIDTERM, **how)
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(student, range(count)))


def test_at_the_limit_students_get_quotations_and_staff_see_why(written_course, server, staff_client):
    course = written_course("llm.monthly_usd=0.005")
    server.will(DATE)

    answer = ask("CS101", MIDTERM)

    assert QUOTED in answer["answer"] and (answer["degraded"], server.requests) == (["spending-limit"], [])
    page = staff_client(course).get(reverse("admin:courses_course_try", args=[course.pk]))
    assert spending.status(course).reached and "The limit is reached" in page.text

    configure(course, ["llm.monthly_usd=1"])

    assert not spending.status(course).reached and ask("CS101", MIDTERM)["answer"].startswith(DATE)
    assert spending.status(course).spent == pytest.approx(CALL_USD)


def test_the_month_turns_in_the_courses_time_zone(written_course, server):
    course = written_course()
    course.time_zone = "Asia/Tokyo"
    course.save(update_fields=["time_zone"])
    server.will(DATE)
    with time_machine.travel(datetime(2027, 1, 31, 14, tzinfo=UTC)):
        ask("CS101", MIDTERM)
        assert spending.status(course).spent > 0
    with time_machine.travel(datetime(2027, 1, 31, 16, tzinfo=UTC)):
        assert spending.status(course).spent == 0


@pytest.mark.django_db(transaction=True)
def test_the_limit_holds_under_concurrent_questions(written_course, server):
    course = written_course("llm.monthly_usd=0.03")
    dear = {"prompt_tokens": 300, "completion_tokens": 200}  # $0.009, so that eight would be far over
    server.will(slowly(says(DATE, usage=dear), 0.3))

    answers = at_once(8, use_cache=False)

    written = [answer for answer in answers if not answer["degraded"]]
    assert 1 <= len(written) == len(server.requests) <= 3
    assert all(QUOTED in answer["answer"] for answer in answers if answer not in written)
    assert spending.status(course).spent == pytest.approx(0.009 * len(written))


@pytest.mark.django_db(transaction=True)
def test_many_students_asking_one_new_question_cause_one_paid_generation(written_course, server):
    written_course()
    server.will(slowly(says(DATE), 0.3))

    assert ({answer["answer"] for answer in at_once(5)}, len(server.requests)) == ({f"{DATE} [1]"}, 1)


def test_passages_are_left_out_to_fit_the_token_limit_and_the_context(written_course, server, provide):
    files = {f"rule-{n}.md": f"Rule {n} of the midterm exam. " + "Stay seated. " * 30 for n in range(3)}
    course = written_course("context.adaptive=false", "generator.most_tokens=50", files={"exam.md": QUOTED, **files})
    server.will(DATE)

    def passages_sent():
        assert ask("CS101", MIDTERM, use_cache=False)["answer"].startswith(DATE)
        return server.prompt()[1].count("\n[")

    assert passages_sent() == 4
    provide(context=450)
    assert passages_sent() == 2
    configure(course, ["llm.question_tokens=300"])
    assert passages_sent() == 1
    configure(course, ["llm.question_tokens=100"])
    answer = ask("CS101", MIDTERM)
    assert QUOTED in answer["answer"] and (answer["degraded"], len(server.requests)) == (["token-limit"], 3)


def test_a_free_provider_has_no_limit_to_reach(written_course, server, provide):
    provide(price_input=0, price_output=0)
    course = written_course("llm.monthly_usd=0")
    server.will(DATE)

    assert ask("CS101", MIDTERM)["cost"] == {"input_tokens": 100, "output_tokens": 20, "usd": 0}
    assert not spending.status(course).reached


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("use_cache", [False, True])
def test_only_half_of_the_threads_wait_for_a_slow_model(written_course, server, settings, use_cache):
    settings.ASKCOURSE_WEB_THREADS, go_on = 4, threading.Event()
    written_course()
    server.will(lambda exchange: (go_on.wait(60), says(f"{DATE} [1].")(exchange)))

    def student():
        try:
            return ask("CS101", MIDTERM, use_cache=use_cache)
        finally:
            connection.close()

    with ThreadPoolExecutor(5) as pool:
        asked = [pool.submit(student) for _ in range(5)]
        try:
            eventually(lambda: sum(one.done() for one in asked) == 3, seconds=25)
            at_once = [one.result() for one in asked if one.done()]
        finally:
            go_on.set()

    assert all(QUOTED in answer["answer"] and answer["degraded"] == ["waiting-limit"] for answer in at_once)
    assert sum(DATE in one.result()["answer"] for one in asked) == 2
