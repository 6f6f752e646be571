"""A citation opens where its quote stands, however often the same words occur."""

import io

import pptx
import pytest
from django.core import signing
from PIL import Image
from reportlab.pdfgen import canvas
from selectolax.lexbor import LexborHTMLParser

from courses import access
from courses.models import MaterialVersion
from courses.services.students import citations
from plugins.generators.extractive import ExtractiveGenerator
from ragcore import Candidate, Excerpt, GenerateRequest, Intent, Locator, Material, Query
from ragcore.values.answer import Reference
from tests.api.student.conftest import ANY_EVIDENCE


@pytest.fixture
def opened(client):
    """opened((quote, locator), …) gives the page of the first of an answer's citations."""

    def open_first(*quotes):
        cited = [Reference(MaterialVersion.objects.get().pk, "", "", text, at) for text, at in quotes]
        return LexborHTMLParser(client.get(citations.linker("", cited)(cited[0])).text)

    return open_first


def label_above_the_quote(page):
    return LexborHTMLParser(page.html.partition('id="quote"')[0]).css(".place")[-1].text()


def test_a_heading_or_sentence_that_is_repeated_opens_on_the_cited_slide(make_course, opened):
    deck = pptx.Presentation()
    for number in range(1, 31):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = "Recap" if number in (9, 25) else f"Recap of topic {number}"
        slide.placeholders[1].text = "Bring a calculator."
    deck.save(file := io.BytesIO())
    make_course({"deck.pptx": file.getvalue()})
    repeated = next(row for row in citations.indexed_passages() if row.as_value().locator.slide == 25).as_value()

    for index in (0, 1):
        page = opened((repeated.sentence_text(index), repeated.sentences[index].locator))

        assert label_above_the_quote(page) == "Slide 25" and "slide 25, Recap" in page.css_first("header").text()
        assert [mark.text() for mark in page.css("mark")] == [repeated.sentence_text(index)]


def test_a_table_has_one_source_which_leads_to_the_row_and_marks_the_header_too(make_course, student):
    rows = "\n".join(["Part,Weight", "Labs,15%", "Homework and reading,10%", "Quiz,5%", "Essay,40%", "Midterm,30%"])
    asker = student(make_course({"grading.csv": rows}, configure=ANY_EVIDENCE))

    links = LexborHTMLParser(asker.ask("What is the weight of the midterm?")["html"]).css("a.source")
    page = LexborHTMLParser(asker.client.get(links[0].attributes["href"]).text)

    assert len(links) == 1 and page.css_first("#quote").parent.tag == "td"
    assert {"Part", "Midterm", "30%"} <= {mark.text() for mark in page.css("mark")}


def test_the_label_above_a_caption_has_the_time_of_the_quote(make_course, opened):
    cues = ["Welcome back.", "Write this down.", "Heaps are trees.", "Write this down."]
    make_course({"talk.srt": "\n\n".join(f"01:0{n}:05,000 --> 01:0{n}:09,000\n{cue}" for n, cue in enumerate(cues))})

    assert label_above_the_quote(opened(("Write this down.", Locator(seconds=3785)))) == "At 1:03:05"


def test_a_quote_never_runs_into_a_section_that_its_label_does_not_name(make_course):
    make_course({"notes.md": "# Exams\n\nBring a pen.\n\n# Labs\n\nWear goggles."})
    passage = citations.indexed_passages().get().as_value()
    excerpt = Excerpt(Candidate(0, passage, Material(1, "notes.md")), {0: 0.0, 1: 0.5, 2: 0.0, 3: 0.5})

    query = Query("What do I need?", "", ["need"], ["need"], {}, Intent.OTHER, {}, None)

    quotes = ExtractiveGenerator().generate(GenerateRequest(query, [excerpt])).quotes

    assert [(quote.text[-8:], quote.locator.heading) for quote in quotes] == [
        ("g a pen.", "Exams"),
        ("goggles.", "Labs"),
    ]


def test_a_quote_that_runs_over_two_passages_is_marked_where_it_begins(make_course, opened):
    paragraphs = [f"Rule {number} says {'to stay seated and ' * 25}to wait." for number in (1, 2)]
    make_course({"rules.txt": "\n\n".join(paragraphs)})

    assert opened(("\n".join(paragraphs), Locator())).css_first("#quote").text() == paragraphs[0]


def test_a_link_of_the_first_release_still_opens(make_course, client):
    make_course({"notes.md": "# Rooms\n\nThe exam is in room Z91."})
    quote = Reference(MaterialVersion.objects.get().pk, "", "", "The exam is in room Z91.", Locator())
    token = signing.dumps([quote.source, None, *citations.Mark.of(quote)[:3]], salt="askcourse.citation")

    assert f'<mark id="quote">{quote.text}' in client.get(f"/sources/{token}/").text


def test_a_pdf_page_is_shown_as_a_picture_unless_something_on_it_was_withheld(make_course, opened, client):
    pdf = canvas.Canvas(file := io.BytesIO())
    pdf.drawString(72, 700, "The figure shows a heap.")
    pdf.setFillColorRGB(1, 0, 0)
    pdf.circle(297, 420, 50, fill=True)
    pdf.showPage()
    pdf.drawString(72, 700, "Sort the heap.")
    pdf.textAnnotation("The answer is 42.", Rect=(72, 600, 92, 620))
    pdf.save()
    course = make_course({"notes.pdf": file.getvalue()})

    address = opened(("The figure shows a heap.", Locator(page=1))).css_first("img").attributes["src"]

    picture = Image.open(io.BytesIO(client.get(address).content))
    red, green, _ = picture.getpixel((picture.width // 2, picture.height // 2))
    assert red > 200 and green < 50
    assert not opened(("Sort the heap.", Locator(page=2))).css("img")
    second = citations.linker()(Reference(MaterialVersion.objects.get().pk, "", "", "Sort the heap.", Locator(page=2)))
    assert client.get(second.replace("#quote", "page.webp")).status_code == 404
    course.materials.update(staff_only=True)
    assert client.get(address).status_code == 404


@pytest.mark.parametrize(
    ("withheld", "shown"),
    [([], [1, 2, 3, 4, 5]), (["comments on page 1", "invisible text on pages 2–3, 5"], [4]), (["solutions"], [])],
)
def test_what_was_withheld_counts_against_the_pages_that_it_names_or_else_all(withheld, shown):
    assert [page for page in range(1, 6) if access.may_see_page(MaterialVersion(withheld=withheld), page)] == shown
