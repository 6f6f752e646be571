"""The command that trains, on courses small enough to take seconds."""

import json
import re
import shlex

import pytest
import torch

from api.server.environment import model_labels
from plugins.inference.difference import merge_difference, new_sentence_head, save_difference
from ragcore import Block, BlockKind, Document
from ragcore.evaluation.cases import Case
from ragcore.index.chunking import Chunker
from tests.plugins.inference.tiny_models import exports, own_cache  # noqa: F401
from training.__main__ import main
from training.examples import evidence_sentences
from training.search import IndexedCourse

FACTS = {"exam": "Monday", "lab": "Tuesday", "essay": "Friday"}


@pytest.fixture
def question_set(write_files):
    files, rows = {}, []
    for course in ("botany", "drama"):
        for thing, day in FACTS.items():
            files[f"{course}/{thing}.md"] = f"The {course} {thing} is on {day}. Bring a pen."
            rows.append({"course": course, "question": f"{thing} when", "material": "*", "evidence": [f"on {day}"]})
        rows.append({"course": course, "question": "where do i park", "material": None})
    return write_files(files | {"questions.jsonl": "\n".join(map(json.dumps, rows))})


@pytest.mark.usefixtures("exports", "own_cache")
def test_an_operator_trains_models_and_offers_them(question_set, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("training.message_classifier.ORDINARY_QUESTIONS", 20)
    monkeypatch.setattr("training.matcher_pairs.DRAWS_A_LINE", 0)
    main([str(question_set), "--to", str(tmp_path / "ours"), "--passes", "1"])

    (setting,) = shlex.split(capsys.readouterr().out)
    models = model_labels(setting.removeprefix("ASKCOURSE_MODELS="))
    course = IndexedCourse(question_set / "botany", "en", models).configured("verdict.caveat=0")
    shipped = IndexedCourse(question_set / "botany", "en", {}).configured()
    assert "Tuesday" in course.answer("When is the lab?").reply.text
    assert course.answer("hello there").reply.reason == "small-talk"
    assert not set(course.components.fingerprints()) & set(shipped.components.fingerprints())
    assert course.components.misfits() == shipped.components.misfits() == []


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda text: text + "\n{", "Line 9 of .* is not a labelled question"),
        (lambda text: text.replace("drama", "music"), "no folder of that name"),
        (lambda text: text.replace("drama", "botany"), "It takes two English courses"),
    ],
)
def test_a_set_that_cannot_be_used_is_named_with_the_cause(question_set, tmp_path, change, why):
    path = question_set / "questions.jsonl"
    path.write_text(change(path.read_text()))
    with pytest.raises(SystemExit) as stop:
        main([str(question_set), "--to", str(tmp_path / "ours")])
    assert re.search(why, stop.value.code)


def test_a_difference_comes_back_nearly_whole(tmp_path):
    torch.manual_seed(0)
    base, tuned, head = torch.nn.Linear(128, 64), torch.nn.Linear(128, 64), new_sentence_head(64)
    change = (tuned.weight - base.weight).norm()
    save_difference(tmp_path / "file", base.state_dict(), tuned, head)

    merged_head = merge_difference(tmp_path / "file", base)

    assert (base.weight - tuned.weight).norm() < 0.12 * change
    assert torch.allclose(merged_head(base.bias), head(tuned.bias), atol=1e-2)


def test_evidence_marks_the_fewest_sentences_that_hold_it():
    text = "Labs meet weekly. The exam is on Monday. It starts at nine. Bring a pen."
    (passage,) = Chunker().passages(Document((Block(BlockKind.PARAGRAPH, text),)))
    marked = [evidence_sentences(Case("?", True, "*", (span,)), passage) for span in ("on Monday", "Monday. It starts")]
    assert marked == [[False, True, False, False], [False, True, True, False]]
