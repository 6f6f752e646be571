"""The quality pages tell a teacher what was found, and what to do about it."""

import random
from dataclasses import asdict

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html

from courses.admin.pages.quality.curve import chart
from courses.models import Calibration, CalibrationPolicy, Evaluation
from courses.services.course import courses
from courses.services.quality import calibration_run, calibrations, proposals, question_sets, tested_settings
from ragcore.calibration.bound import Target
from ragcore.calibration.refit import UNFITTED
from ragcore.calibration.thresholds import Observation, choose
from tests.api.browsing import browser, tab  # noqa: F401
from tests.courses.admin.pages import outcome, page, words


def imported(client, course, text):
    file = SimpleUploadedFile("set.csv", text if isinstance(text, bytes) else text.encode())
    return client.post(page("calibration", course), {"action": "import", "file": file}, follow=True)


def simulated(labels, error, target=Target()):  # noqa: B008
    draw = random.Random(labels)
    seen = [Observation({UNFITTED: draw.gauss(2, 2)}, draw.random() > error) for _ in range(labels)]
    fitting, held_out = seen[: labels // 4], seen[labels // 4 :]
    summary = calibration_run._summary(choose(fitting, held_out, target), fitting, held_out, target)
    return summary | {"target": asdict(target), "labels": labels}


def test_an_evaluation_leads_with_wrong_answers_and_the_forms_own_words(course, staff_client):
    changes = proposals.from_settings(course, ["verdict.caveat=0.3", "retriever=bm25", "retriever.k1=2"])
    usual = dict.fromkeys(("unjudged", "rightly_refused", "correct", "answered", "answered_wrong", "degraded"), 0)
    usual |= dict.fromkeys(("context_tokens", "local_tokens", "paid_tokens", "usd", "p50_ms", "p95_ms"), 0)
    result = {"questions": 60, "better": 5, "worse": 3, "p_value": 0.7, "spearman": 1, "changed": []}
    result["current"] = usual | {"right": 30, "wrong": 8, "refused": 22}
    result["proposed"] = usual | {"right": 35, "wrong": 16, "refused": 9}
    before = tested_settings.values_under(course.configuration, changes)
    Evaluation.objects.create(course=course, state="done", changes=changes, before=before, result=result)

    shown = staff_client(course).get(page("evaluation", course))

    assert words(shown, "warning").startswith(
        "Wrong answers went up from 8 to 16. Right answers went up from 30 to 35. Refusals went down from 22 to 9."
    )
    for change in ("Refuse below (When to answer): from 0.6 to 0.3", "from hnsw, bm25 to bm25", "from 1.2 to 2"):
        assert change in words(shown, "change")
    assert "p = 0.700" in html.fromstring(shown.text).xpath("string(//main//details)")


def test_a_small_course_is_not_sent_after_four_more_labels(course, staff_client):
    rows = "".join(f"Question {number}?,\n" for number in range(55))
    shown = words(imported(staff_client(course), course, f"question,material\n{rows}"))
    assert "usually takes about 350" in shown and "4 more" not in shown and "Calibrate now" not in shown


def test_a_run_that_misses_its_target_leads_to_the_labels_at_fault(course, labels, staff_client, worker):
    client = staff_client(course)
    CalibrationPolicy.objects.create(course=course, error_percent=35)
    warned = words(imported(client, course, labels(shift=50).read_bytes()), "messagelist")
    assert "The evidence is not in the material for “Which room is the algebra exam in?” (algebra.md)" in warned

    worker(lambda: client.post(page("calibration", course), {"action": "calibrate"}))

    steps = words(client.get(page("calibration", course)), "steps")
    assert "questions that went wrong" in steps and "more labels" not in steps
    first = html.fromstring(client.get(page("labels", course)).text).xpath("string(//tbody/tr[1])")
    assert "Its evidence is not in this material. The latest calibration counted its answer as wrong." in first
    assert "evidence" not in words(imported(client, course, labels().read_bytes()), "messagelist")


def test_a_target_within_reach_is_taken_with_one_click(course, staff_client):
    result = simulated(120, error=0.15)
    run = Calibration.objects.create(course=course, state="done", result=result)
    client, percent = staff_client(course), round(100 * result["reachable"])
    assert f"Aim for at most {percent}% wrong" in words(client.get(page("calibration", course)))

    client.post(page("calibration", course), {"action": "settle", "run": run.pk})

    assert calibrations.policy_of(course).error_percent == percent
    assert course.calibrations.filter(state="queued").exists()


@pytest.mark.parametrize(("labels", "error"), [(59, 0.2), (120, 0.15), (600, 0.03)])
def test_every_row_of_the_table_is_on_the_chart_and_on_the_same_side_of_the_target(labels, error):
    result = simulated(labels, error)
    drawn = chart(result)
    assert sum(point["chosen"] for point in drawn["points"]) == bool(result["point"])
    for point in drawn["points"]:
        assert 0 <= point["bound_y"] <= point["y"] <= 100
        assert (point["bound_y"] >= drawn["target_y"]) == (point["bound_percent"] <= 10)


def test_staff_see_download_and_remove_their_labels(course, add_files, staff_client):
    client, address = staff_client(course), page("labels", course)
    add_files(course, {"key.md": "The answer is 42."}, staff_only=True)
    rows = "=1+1 <b>?,drama.md,room 103,103\nWhat is the answer?,key.md,,\nWhy do cats purr?,,,"
    imported(client, course, f"question,material,evidence,evidence2\n{rows}")
    outcome(course, "Is there a canteen?", status="refused", label="right", label_source="sample")
    cases = question_sets.imported(course)

    shown = words(client.get(address))
    for fact in ("=1+1 <b>? drama.md answers it: room 103 or 103", "students cannot see it", "right to refuse"):
        assert fact in shown
    download = client.get(f"{address}?download").getvalue()
    client.post(address, {"remove": course.labelled_questions.get(material="key.md").pk})
    assert course.labelled_questions.count() == 2
    imported(client, course, download)
    assert question_sets.imported(course) == cases


def test_the_usual_values_undo_a_calibration_unless_staff_choose_to_keep_it(course, labels, staff_client, command):
    command("calibrate", "CS101", "--labels", labels(), "--error", "35")
    client, calibrated = staff_client(course), courses.find_course("CS101").configuration
    command("configure", "CS101", "verdict.answer=1", "cache.size=5")

    client.post(page("settings", course), {"reset": "to-calibration"})
    assert courses.find_course("CS101").configuration == calibrated
    client.post(page("settings", course), {"reset": "all"})
    assert courses.find_course("CS101").configuration == {} and calibrations.in_force(course) is None


def test_the_page_follows_a_run_but_not_over_what_is_being_typed(tab, live_server, course, staff_client):  # noqa: F811
    ((name, cookie),) = staff_client(course).cookies.items()
    tab.context.add_cookies([{"name": name, "value": cookie.value, "url": live_server.url}])
    Calibration.objects.create(course=course, state="running")
    tab.clock.install()
    tab.goto(live_server.url + page("calibration", course))
    with tab.expect_navigation():
        tab.clock.fast_forward(4000)

    tab.get_by_label("Wrong answers, at most").fill("17")
    tab.get_by_role("heading", name="Your target").click()
    tab.evaluate("addEventListener('beforeunload', () => sessionStorage.setItem('left', 1))")
    tab.clock.run_for(60_000)

    assert tab.evaluate("sessionStorage.getItem('left')") is None
    assert tab.get_by_label("Wrong answers, at most").input_value() == "17"
