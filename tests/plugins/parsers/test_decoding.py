import pytest

from tests.plugins.parsers.parsing import read

SYLLABUS = "Café Culture\n\nThe “midterm” is on Monday – it’s worth 30%.\n\n• Bring a résumé\n• Ask Zoë\n"
CONTENTS = {
    "syllabus.txt": SYLLABUS,
    "SYLLABUS.TXT": SYLLABUS,
    "syllabus.md": "# " + SYLLABUS.replace("•", "-"),
    "syllabus.html": "<h1>Café Culture</h1>\n<p>The “midterm”\nis on Monday – ask Zoë.</p>\n<pre>a\n  b</pre>",
    "syllabus.csv": "Week,Topic,Due\n1,Café culture,“Résumé”\n2,Naïve art,Essay – draft\n",
    "syllabus.srt": "1\n00:00:01,000 --> 00:00:02,000\nIt’s the café’s “menu”.\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"])
@pytest.mark.parametrize("name", CONTENTS)
def test_however_it_was_saved_the_text_is_the_same(name, encoding, line_end):
    document = read(name, CONTENTS[name].replace("\n", line_end).encode(encoding))
    assert document.blocks == read(name.lower(), CONTENTS[name]).blocks
    guess = {"cp1252": "Windows-1252", "mac_roman": "Mac Roman"}.get(encoding)
    assert [f"guessed: {guess}" in warning for warning in document.warnings] == ([True] if guess else [])


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        ("L’examen a lieu à l’école.", "cp1252", ""),
        ("Egzamin odbędzie się w środę, proszę przyjść wcześniej.", "cp1250", "pl"),
        ("考试在星期一举行，请带上计算器和学生证。", "gb18030", "zh"),
        ("Экзамен состоится в понедельник в большой аудитории.", "cp1251", ""),
        ("시험은 월요일입니다. 계산기를 가져오세요.", "cp949", ""),
        ("The lab’s fee is £5, and it is kept at 20°C.", "cp1252", ""),
        ("Экзамен состоится в понедельник в большой аудитории.", "cp1251", "ru"),
        ("시험은 월요일입니다. 계산기를 가져오세요.", "cp949", "ko"),
        ("試験は月曜日です。電卓を持ってきてください。", "cp932", "ja"),
    ],
)
def test_legacy_encodings_of_other_languages(text, encoding, language):
    assert read("notes.txt", text.encode(encoding), language=language).text == text


def test_a_page_is_read_in_the_encoding_that_it_declares():
    document = read("page.html", '<meta charset="koi8-r"><p>Экзамен</p>'.encode("koi8_r"))
    assert (document.text, document.warnings) == ("Экзамен", ())


def test_one_stray_byte_does_not_spoil_utf8():
    assert read("notes.txt", "Café and résumé. ".encode() + b"It\x92s due.").text == "Café and résumé. It’s due."


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "notes.html", "notes.csv"])
def test_a_nul_byte_is_dropped(name):
    assert read(name, "Exam\0 is Monday").text == "Exam is Monday"
