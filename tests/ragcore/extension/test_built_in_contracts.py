"""Every built-in component passes the contract that outside ones are held to."""

import gc
import io
import json
import re

import docx
import pptx
import pytest
from django.db import connection
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from ragcore import testing
from ragcore.extension.component import Kind
from ragcore.extension.registry import BASES
from tests.plugins.parsers import builders
from tests.plugins.sources.site import calendar
from tests.postgres import needs_pgvector
from tests.ragcore.extension.built_in import built_in

BUILT_IN = built_in()


def pdf(text):
    pdfmetrics.registerFont(UnicodeCIDFont("HYSMyeongJo-Medium"))
    canvas = Canvas(file := io.BytesIO())
    canvas.setFont("Helvetica" if text.isascii() else "HYSMyeongJo-Medium", 11)
    canvas.drawString(72, 700, text)
    canvas.save()
    return file.getvalue()


def word(text):
    document = docx.Document()
    document.add_paragraph(text)
    return builders.saved(document)


def slides(text):
    deck = pptx.Presentation()
    builders.add_slide(deck, "Notice", text)
    return builders.saved(deck)


FILES = {
    "pdf": (".pdf", pdf),
    "docx": (".docx", word),
    "pptx": (".pptx", slides),
    "xlsx": (".xlsx", lambda text: builders.saved(builders.workbook([["Week", "Notice"], ["1", text]]))),
    "opendocument": (".odt", lambda text: builders.opendocument("text", f"<p>{text}</p>")),
    "rtf": (".rtf", builders.rtf),
    "csv": (".csv", lambda text: f"Week,Notice\n1,{text}\n"),
    "html": (".html", lambda text: f"<html><body><p>{text}</p></body></html>"),
    "notebook": (".ipynb", lambda text: builders.notebook(builders.cell("markdown", text))),
    "latex": (".tex", lambda text: f"\\begin{{document}}\n{text}\n\\end{{document}}\n"),
    "epub": (".epub", lambda text: builders.epub(f"<p>{text}</p>")),
    "ics": (".ics", lambda text: calendar(f"UID:1; DTSTART:20270316T140000; SUMMARY:{text}")),
    "captions": (".srt", lambda text: f"1\n00:00:01,000 --> 00:00:04,000\n{text}\n"),
}


class MakesFiles:
    def file_holding(self, text):
        if self.component.name not in FILES:
            return super().file_holding(text)
        suffix, make = FILES[self.component.name]
        content = make(text)
        return f"notes{suffix}", content.encode() if isinstance(content, str) else content


class ReadsNothing:
    """The parser that only says why a format is not read has no text to keep."""

    test_it_keeps_the_text = test_non_latin_text = None

    def file_holding(self, text):
        return "notes.gdoc", text.encode()


class RepeatsThePassage:
    def model_reply(self, prompt):
        return json.loads(re.search(r'^\[1\] (".*")$', prompt.text, re.M)[1]) + " [1]"


class JudgesBySubject:
    def model_reply(self, prompt):
        mark = 9 if "exam" in prompt.text.rpartition("Question:")[2] else 1
        return json.dumps({"clarity": 8, "relevance": mark, "answerable": mark})


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it runs in `make test-postgresql`")
@pytest.mark.django_db(transaction=True)
class NeedsPostgreSQL:
    @pytest.fixture(autouse=True)
    def extension(self):
        connection.ensure_connection()
        needs_pgvector(connection.connection)
        yield
        gc.collect()  # closes the connections of threads that have ended


def mixins(entry):
    if entry.kind is Kind.PARSER:
        return [ReadsNothing if entry.name == "unreadable" else MakesFiles]
    needs = {"openai-compatible": [RepeatsThePassage], "llm": [JudgesBySubject], "pgvector": [NeedsPostgreSQL]}
    return needs.get(entry.name, [])


for entry in BUILT_IN:
    if entry.kind is Kind.SOURCE:  # each meets its contract beside its server, in tests/plugins/sources
        continue
    name = f"Test_{entry.kind}_{entry.name}".replace("-", "_")
    contract = getattr(testing, f"{BASES[entry.kind].__name__}Contract")
    globals()[name] = type(name, (*mixins(entry), contract), {"component": entry.component})


def test_each_kind_has_a_built_in_component():
    assert {entry.kind for entry in BUILT_IN} == set(Kind)
