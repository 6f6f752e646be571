"""What the page is sent for a question, and where its citations lead."""

import io
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pptx
from reportlab.pdfgen import canvas
from selectolax.lexbor import LexborHTMLParser

from api.student.answers import PIPELINE_SENTENCES, answer_html
from courses.models import Course
from courses.services.students.links import student_link
from ragcore.config.stage_options import MessageOptions
from ragcore.messages import continuation, refusal, small_talk
from ragcore.stages import approved, reply
from ragcore.values.candidates import OMISSION
from tests.api.serving import environment
from tests.support import program


def source_of(answer):
    return LexborHTMLParser(answer["html"]).css_first("a.source").attributes["href"].removesuffix("#quote")


def test_sentences_come_before_the_answer_and_a_follow_up_keeps_to_its_conversation(make_course, student):
    notes = {"essay.md": "# Essay\n\nThe essay is due on 3 May.", "lab.md": "# Lab\n\nThe lab report is due on 9 June."}
    asker = student(make_course(notes))

    events = asker.events("When is the essay due?", conversation="a")
    asker.ask("Tell me about the lab report", conversation="b")

    assert events[0][0] == "sentence" and events[-1][0] == "answer" and "3 May" in events[-1][1]["html"]
    assert "9 June" in asker.ask("When is it due?", conversation="b")["html"]


def test_code_and_table_rows_of_an_answer_get_their_shape(make_course, student):
    code = "def halve(items):\n    middle = len(items) // 2\n\n    return items[:middle]"
    table = "| Part | Weight |\n|---|---|\n| Labs | 15% |\n| Quiz | 5% |\n| Midterm | 30% |"
    asker = student(make_course({"a.md": f"# The halve function\n\n```\n{code}\n```", "b.md": f"# Grading\n\n{table}"}))

    def shown(question, selector):
        return [node.text() for node in LexborHTMLParser(asker.ask(question)["html"]).css(selector)]

    assert shown("What is the code of the halve function?", "pre") == [code]
    assert {"Part", "Midterm", "30%"} <= set(shown("What is the weight of the midterm?", "th, td"))


def test_rows_and_code_that_an_answer_takes_apart_keep_their_shape(make_course):
    course = make_course(
        {"a.md": "| Part | Weight |\n|---|---|\n| Labs | 15% |\n| Quiz | 5% |\n\n```\nx = 1\ny = 2\n```"}
    )
    quotes = ["Part | Weight", "Quiz | 5%", "x = 1", "y = 2"]
    cited = [{"material": "a.md", "title": "A", "quote": quote, "locator": {}, "url": "/"} for quote in quotes]
    answer = {"id": uuid.uuid4(), "status": "answered", "note": "", "answer": OMISSION.join(quotes), "citations": cited}

    shown = LexborHTMLParser(answer_html(course, answer))

    assert [node.text() for node in shown.css("th, td, pre")] == ["Part", "Weight", "Quiz", "5%", "x = 1\n[…]\ny = 2"]
    assert len(shown.css(".sources a")) == 1


def test_a_caveat_a_staff_answer_and_numbered_citations_are_shown(db):
    cited = [
        {"material": "a.pdf", "title": "Notes", "quote": quote, "locator": {"page": 2}, "url": f"/sources/{number}/"}
        for number, quote in enumerate(["Lists count from 0.", "Use items[1].", "So it is second."], 1)
    ]
    answer = {"id": uuid.uuid4(), "status": "caveat", "note": reply.MAY_BE_INCOMPLETE}
    answer |= {"answer": "Use items[1] [2], the second [3] of [9].", "citations": cited, "from_staff": True}

    shown = LexborHTMLParser(answer_html(Course.objects.create(code="CS101"), answer))

    assert [link.attributes["href"] for link in shown.css(".text a")] == ["/sources/2/", "/sources/3/"]
    assert [link.text().split()[0] for link in shown.css(".sources a")] == ["[1]", "[2]", "[3]"]
    assert shown.css_first(".note").text() == reply.MAY_BE_INCOMPLETE and "From the course staff" in shown.text()


def test_the_citation_of_a_deck_with_a_hidden_slide_opens_the_parsed_view_and_never_the_file(make_course, student):
    deck = pptx.Presentation()
    for title, text in [("Solutions", "The answer to question one is 42."), ("Rooms", "The exam is in room Z91.")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    deck.slides[0].element.set("show", "0")
    deck.save(file := io.BytesIO())
    asker = student(make_course({"week1.pptx": file.getvalue()}))

    answer = asker.ask("Which room is the exam in?")
    page = LexborHTMLParser(asker.client.get(source_of(answer)).text)

    assert "slide 2" in answer["html"] and "Z91" in page.css_first("mark").text()
    assert "42" not in page.body.text() and "Solutions" not in page.html and not page.css("a")
    assert asker.client.get(f"{source_of(answer)}original").status_code == 404


def test_the_citation_of_a_pdf_opens_the_file_at_its_page(make_course, student):
    pdf = canvas.Canvas(file := io.BytesIO())
    for text in ("Lectures meet on Mondays.", "The exam is in room Z91."):
        pdf.drawString(72, 500, text)
        pdf.showPage()
    pdf.save()
    asker = student(make_course({"syllabus.pdf": file.getvalue()}))

    page = asker.client.get(source_of(asker.ask("Which room is the exam in?")))

    address = LexborHTMLParser(page.text).css_first("header a").attributes["href"]
    assert address.endswith("#page=2") and asker.client.get(address).getvalue() == file.getvalue()


def test_a_translation_made_as_the_manual_says_is_used_and_turns_the_page_round(student, settings, tmp_path):
    program("msgfmt")
    (tmp_path / "site" / "locale").mkdir(parents=True)
    settings.LOCALE_PATHS = [tmp_path / "site" / "locale"]
    manage = [sys.executable, "-m", "django", "makemessages", "--settings", "api.settings", "--locale", "ar"]
    others = [f"--ignore={name}" for name in ("tests", "plugins", "ragcore", "build")]
    subprocess.run([*manage, *others], cwd=Path(__file__).parents[3], env=environment(tmp_path / "site"), check=True)
    catalog = settings.LOCALE_PATHS[0] / "ar" / "LC_MESSAGES" / "django.po"
    words = {"Ask": "اسأل", refusal.NO_MATERIALS: "لا توجد مواد بعد."}
    translated = re.sub(r'(msgid "(.*)"\nmsgstr )""', lambda m: f'{m[1]}"{words.get(m[2], "")}"', catalog.read_text())
    catalog.write_text(translated)
    subprocess.run(["msgfmt", catalog, "-o", catalog.with_suffix(".mo")], check=True)
    course = Course.objects.create(code="CS101")
    asker, address = student(course), student_link(course, "s")[0]

    asker.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "ar-EG"
    page = asker.client.get(address).text

    assert '<html lang="ar" dir="rtl">' in page and ">اسأل<" in page
    assert words[refusal.NO_MATERIALS] in asker.ask("When is the exam?")["html"]
    assert '<html lang="en" dir="ltr">' in asker.client.get(address, headers={"Accept-Language": "he"}).text
    constants = [
        text
        for module in (approved, reply, refusal, small_talk)
        for name, text in vars(module).items()
        if name.isupper()
    ]
    sentences = [*constants, *continuation.NOTHING_NEW.values(), *MessageOptions().model_dump().values()]
    assert set(PIPELINE_SENTENCES) == {text for text in sentences if isinstance(text, str)}
