"""The schema, the manual's examples and the reference page, against a live server of our own."""

import json
import os
import re
import subprocess
from pathlib import Path

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from courses.models import Course
from courses.services.accounts import keys
from courses.services.index import build_runner
from tests.api.browsing import browser  # noqa: F401
from tests.support import program

MANUAL = Path(__file__).parents[3] / "docs/api.md"
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def site(live_server, transactional_db, home):
    return live_server.url


def try_out(cases, real, headers):
    """Addresses name things that exist, or nearly every request would end at a 404."""
    statuses = []

    @hypothesis.seed(7)
    @hypothesis.settings(
        max_examples=6,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(case=cases)
    def run(case):
        case.path_parameters.update({name: real[name] for name in case.path_parameters if name in real})
        statuses.append(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

    run()
    return statuses


def test_schemathesis_finds_no_error_and_no_mismatch(site, api, course):
    course.materials.update(external_id="file-8841")
    asked = api.ask(user="student-4711").json()["id"]
    api("POST", f"answers/{asked}/thread/")
    known = {
        "answers/": {"id": asked},
        "questions/": {"id": asked},
        "approved-answers/": {"id": course.approved_answers.create(questions=["Dogs?"], text="No.").pk},
        "builds/": {"id": str(course.builds.first().pk)},
        "calibrations/": {"id": api("POST", "courses/CS101/calibrations/").json()["id"]},
        "materials/": {"id": course.materials.get().pk, "external_id": "file-8841"},
        "": {"code": "CS101"},
    }
    schema = schemathesis.openapi.from_url(f"{site}/api/v1/schema/")
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations()]
    succeeded = set()

    # Deletions come last, and the course's last of all.
    for operation in sorted(operations, key=lambda one: (one.method == "delete", -len(one.path))):
        real = {name: value for part, ids in known.items() if part in operation.path for name, value in ids.items()}
        for mode in schemathesis.GenerationMode if operation.body else [schemathesis.GenerationMode.POSITIVE]:
            if min(try_out(operation.as_strategy(generation_mode=mode), real, api.headers)) < 300:
                succeeded.add(operation.label)
    assert len(succeeded) > 0.7 * len(operations), succeeded


def test_the_manuals_examples_work(site, tmp_path):
    program("curl")
    variables = {"API": f"{site}/api/v1", "KEY": keys.create_key("lms", [], manage=True), "no_proxy": "*"}
    examples = re.findall(r"```sh\n((?:printf[^\n]*\n)?curl .*?)```", MANUAL.read_text(), re.DOTALL)
    assert len(examples) == len(re.findall(r"^curl ", MANUAL.read_text(), re.MULTILINE)) > 10
    printed = ""
    for example in examples:
        script = f'curl() {{ command curl --silent --show-error --fail-with-body "$@"; }}\n{example}'
        ran = subprocess.run(
            ["bash", "-euc", script], env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True
        )
        assert ran.returncode == 0, (example, ran.stdout, ran.stderr)
        printed += ran.stdout
        reply = json.loads(ran.stdout) if ran.stdout.startswith("{") else {}
        if "history" in reply:
            variables["APPROVED"] = str(reply["id"])
        elif "route" in reply:
            assert reply["status"] != "refused", example
            variables["ANSWER"] = reply["id"]
        elif "passage_count" in reply:
            variables["BUILD"] = reply["id"]
        elif "change" in reply:
            build_runner.build_now(Course.objects.get())  # as the worker would
    assert "14 October" in printed and "event: answer" in printed and '"erased":' in printed


def test_the_reference_page_asks_a_question_with_nothing_from_elsewhere(site, api, browser):  # noqa: F811
    tab, requested, errors = browser.new_page(), [], []
    tab.on("request", lambda request: requested.append(request.url))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    tab.goto(f"{site}/api/v1/docs/")
    tab.get_by_role("button", name="Authorize", exact=True).click()
    tab.locator(".modal-ux input").fill(api.headers["Authorization"].removeprefix("Bearer "))
    tab.locator(".modal-ux button.authorize").click()
    tab.locator(".modal-ux button.btn-done").click()
    tab.get_by_text("Ask a question", exact=True).click()
    tab.get_by_role("button", name="Try it out").click()
    tab.get_by_role("button", name="Execute").click()
    tab.locator(".live-responses-table").get_by_text("14 October").first.wait_for()
    tab.close()
    assert not errors and all(url.startswith((site, "data:", "blob:")) for url in requested)
