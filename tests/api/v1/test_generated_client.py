"""The whole loop, by a client that openapi-python-client generates from the schema, against a live server."""

import importlib
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = "askcourse_client"
RECORDED, REPLY = "Are lectures recorded?", "Yes, every lecture is recorded."


class Generated:
    """Calls an operation by its name, and gives what the client made of the reply."""

    def __init__(self, folder, url, headers):
        self.folder = folder
        key = headers["Authorization"].removeprefix("Bearer ")
        self.client = importlib.import_module(PACKAGE).AuthenticatedClient(
            url, key, raise_on_unexpected_status=True, httpx_args={"trust_env": False}
        )

    def __call__(self, operation, *address, **arguments):
        tag = next(self.folder.glob(f"api/*/{operation}.py")).parent.name
        module = importlib.import_module(f"{PACKAGE}.api.{tag}.{operation}")
        return module.sync_detailed(*address, client=self.client, **arguments).parsed


@pytest.fixture
def generated(live_server, transactional_db, course, client, tmp_path, monkeypatch):
    schema, config, folder = tmp_path / "schema.json", tmp_path / "config.json", tmp_path / PACKAGE
    schema.write_bytes(client.get("/api/v1/schema/").content)
    config.write_text('{"post_hooks": []}')
    program = Path(sys.executable).with_name("openapi-python-client")
    options = ["--path", schema, "--config", config, "--output-path", folder, "--meta", "none", "--fail-on-warning"]
    subprocess.run([program, "generate", *options], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda headers: Generated(folder, live_server.url, headers)


def test_a_generated_client_does_the_whole_loop(generated, bearer, course):
    chat, lms = generated(bearer(course)), generated(bearer(course, manage=True))
    shapes, File = importlib.import_module(f"{PACKAGE}.models"), importlib.import_module(f"{PACKAGE}.types").File
    course.materials.update(external_id="file-1")
    (material,) = lms("list_materials", "CS101", state=shapes.ListMaterialsState.READY, visible=True).results
    ana = {"user": "ana", "conversation": "1"}

    events = chat("ask_stream", "CS101", body=shapes.QuestionBody(question="When is the midterm?", **ana))
    first = shapes.Answer.from_dict(json.loads(events.partition("event: answer\ndata: ")[2]))
    assert events.startswith("event: sentence") and first.citations[0].material_id == material.id
    refused = chat("ask", "CS101", body=shapes.AskBody(question=RECORDED, **ana))
    assert refused.status == "refused" and chat("get_thread", refused.id).status == 404
    assert chat("pass_to_staff", refused.id, body=shapes.PassBody(text="I am away.")).state == "waiting"

    (waiting,) = lms("list_questions", "CS101", thread=shapes.ListQuestionsThread.WAITING).results
    assert [one.id for one in lms("get_question", "CS101", waiting.id).earlier] == [first.id]
    assert lms("get_question", "CS101", first.id).citations[0].external_id == "file-1"
    lms("reply_to_question", "CS101", waiting.id, body=shapes.ReplyBody(text=REPLY))
    assert [(one.from_staff, one.text) for one in chat("get_thread", refused.id).messages] == [
        (False, "I am away."),
        (True, REPLY),
    ]
    assert lms("dismiss_question", "CS101", waiting.id).state == "dismissed"

    cited = [shapes.CitationBody(material_id=material.id, quote="room 204")]
    body = shapes.ApprovedAnswerBody(questions=[RECORDED], answer="Some are.", citations=cited)
    answer = lms("create_approved_answer", "CS101", body=body)
    assert lms("create_approved_answer", "CS101", body=body).approved_answer == answer.id
    lms("change_approved_answer", "CS101", answer.id, body=shapes.PatchedApprovedAnswerChanges(answer=REPLY))
    assert [one.answer for one in lms("get_approved_answer", "CS101", answer.id).history] == ["Some are."]
    given = chat("ask", "CS101", body=shapes.AskBody(question="are the lectures recorded", user="ben"))
    assert (given.answer, given.from_staff, given.citations[0].external_id) == (REPLY, True, "file-1")

    table = lms("export_approved_answers", "CS101") + "May I bring a dog?,No.\r\n"
    upload = shapes.FaqUpload(file=File(io.BytesIO(table.encode()), "faq.csv"))
    imported = lms("import_approved_answers", "CS101", body=upload)
    assert imported.unchanged == [answer.id]
    assert [one.id for one in lms("list_approved_answers", "CS101", q="DOG", held=False).results] == imported.added
    lms("delete_approved_answer", "CS101", answer.id)
    assert lms("list_approved_answers", "CS101").count == 1

    settings = lms("get_settings", "CS101").settings.to_dict() | {"cache.size": 7}
    changes = shapes.PatchedSettingsChanges.from_dict({"settings": settings})
    assert lms("change_settings", "CS101", body=changes).settings.to_dict() == settings
    course.refresh_from_db()
    assert course.configuration == {"cache": {"size": 7}}
