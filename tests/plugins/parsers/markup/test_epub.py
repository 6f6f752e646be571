import pytest

from ragcore import ParseError
from tests.plugins.parsers.builders import epub
from tests.plugins.parsers.parsing import outline, read


def test_chapters_come_in_reading_order():
    document = read("book.epub", epub("<h1>Cells</h1><p>They divide.</p>", "<h1>Genes</h1>"))
    assert (document.title, outline(document)) == ("Reader", ["# Cells", "They divide.", "# Genes"])


def test_the_style_sheet_hides_text_but_not_the_line_breaks_of_verse():
    styles = {"b/book.css": ".key, br { display: none }"}
    document = read("book.epub", epub('<p>One<br/>Two</p><p class="key">Secret</p>', extra=styles))
    assert (document.text, document.withheld) == ("One\nTwo", ("hidden elements",))


def test_a_locked_book_says_so():
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/part%200.xhtml"/></encryption>'}
    with pytest.raises(ParseError, match="DRM"):
        read("book.epub", epub("<p>Text</p>", extra=lock))


def test_the_number_of_a_note_does_not_join_the_text():
    assert read("book.epub", epub('<p>Room 2<a epub:type="noteref" href="#n">1</a></p>')).text == "Room 2[1]"
