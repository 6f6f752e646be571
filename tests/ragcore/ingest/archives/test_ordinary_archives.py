import stat
import struct
import unicodedata
import zipfile
import zlib

import pytest

from ragcore import ParseError
from tests.ragcore.ingest.archives.packing import tarred, zipped

NOTES = {"Course/Week 3/notes.txt": "Sorting", "Course/syllabus.md": "# Syllabus"}


def with_header_field(archive, offset, value):
    """Sets a two-byte field of the first member in the ZIP's directory."""
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + struct.pack("<H", value) + archive[at + 2 :]


@pytest.mark.parametrize(
    ("name", "archive"),
    [
        ("course.zip", zipped({"Course/": "", **NOTES})),
        ("COURSE.ZIP", zipped(NOTES, zipfile.ZIP_STORED)),
        ("bzip2.zip", zipped(NOTES, zipfile.ZIP_BZIP2)),
        ("lzma.zip", zipped(NOTES, zipfile.ZIP_LZMA)),
        ("windows.zip", zipped({"Course\\": ""} | {name.replace("/", "\\"): text for name, text in NOTES.items()})),
        ("download", zipped(NOTES)),
        ("course.tar.gz", tarred({f"./{name}": text for name, text in NOTES.items()})),
        ("course.tar", tarred(NOTES, "w")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_are_named_by_their_path_however_they_were_packed(take, name, archive):
    report = take(archive, name)
    assert {name: report.text(name) for name in report.shown} == NOTES
    assert [entry.metadata for entry in report.entries.values()] == [{"week": 3}, {}]
    assert not report.skipped | report.failed


@pytest.mark.parametrize(
    ("name", "encoding", "language"),
    [
        ("Übung für Anfänger.txt", "cp850", ""),
        ("Résumé de la leçon.txt", "cp850", ""),
        ("Résumé de la leçon.txt", "cp1252", ""),
        ("Introducción al cálculo.txt", "cp437", "es"),
        ("Ćwiczenia z języka.txt", "cp852", "pl"),
        ("Лекция по истории.txt", "cp866", "ru"),
        ("Лекция по истории.txt", "cp866", ""),
        ("講義資料の予定表.txt", "cp932", "ja"),
        ("講義資料の予定表.txt", "cp932", ""),
        ("강의 계획서.txt", "cp949", "ko"),
        ("课程大纲.txt", "gbk", "zh"),
        ("課程大綱與進度.txt", "big5", "zh"),
        ("Übung 강의.txt", "utf-8", "ru"),
    ],
)
def test_names_without_the_unicode_flag_are_read_as_typed(take, name, encoding, language):
    report = take({name.encode(encoding): "Text", "plain.txt": "Text"}, language=language)
    guessed = {shown: "was guessed" in report.entries[shown].warning for shown in report.shown}
    assert guessed == {name: encoding != "utf-8", "plain.txt": False}


def test_the_decomposed_names_of_macos_equal_those_of_other_systems(take):
    assert take({unicodedata.normalize("NFD", "Übung 강의.txt").encode(): "Text"}).shown == {"Übung 강의.txt"}


def test_a_unicode_name_beside_the_legacy_one_is_preferred(take):
    info, name = zipfile.ZipInfo("__.txt"), "講義.txt".encode()
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.txt")) + name
    assert take([(info, "Text")]).shown == {"講義.txt"}


@pytest.mark.parametrize(
    ("name", "week"),
    [("wk02_intro.txt", 2), ("Woche 4/a.txt", 4), ("3주차.txt", 3), ("Week 1/week-2.txt", 2), ("midweek 5.txt", None)],
)
def test_the_week_comes_from_the_nearest_name_that_gives_one(take, name, week):
    assert take({name: "Text"}).entries[name].metadata.get("week") == week


def test_clutter_and_files_without_text_are_skipped_without_a_failure(take):
    clutter = ["__MACOSX/._notes.txt", ".DS_Store", "a/~$notes.docx", "Thumbs.db", ".git/config", "notes.txt~"]
    others = ["photo.JPG", "lecture.mp4", "Page_files/app.js"]
    report = take(dict.fromkeys(["notes.txt", *clutter, *others], "Text") | {"empty.txt": ""})
    assert report.shown == {"notes.txt"}
    assert set(report.skipped) == {*clutter, *others, "empty.txt"}
    assert not report.failed


def test_loose_quiz_exports_are_never_imported(take):
    quizzes = {
        "bank.xml": '<?xml version="1.0"?>\n<quiz>\n<question type="truefalse">KEY</question></quiz>',
        "quiz.xml": '<questestinterop xmlns="urn:qti">KEY</questestinterop>',
        "questions.gift": "Is it?{KEY}",
    }
    report = take(quizzes | {"example.xml": "<quizzical/>"})
    assert report.shown == {"example.xml"}
    assert set(report.skipped) == set(quizzes)


def test_members_with_one_name_are_both_kept(take):
    report = take([("notes.txt", "First"), ("notes.txt", "Second")])
    assert {name: report.text(name) for name in report.shown} == {"notes.txt": "First", "notes (2).txt": "Second"}


def test_an_inner_archive_is_unpacked_and_an_inner_document_is_not(take):
    word = zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"})
    report = take({"Week 2.zip": zipped({"lab.txt": "Lab", "essay.docx": word, "essay": word})})
    assert report.shown == {"Week 2.zip/lab.txt", "Week 2.zip/essay.docx", "Week 2.zip/essay"}
    assert report.entries["Week 2.zip/lab.txt"].metadata == {"week": 2}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b"PK is short for primary key"),
        ("cut off.docx", zipped(NOTES)[:60]),
        ("book.zip", zipped({"META-INF/container.xml": "<container/>"})),
        ("paper.zip", b"%PDF-1.7"),
        ("empty.zip", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_left_to_the_parsers(take, name, content):
    assert take(content, name) is None


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(8, 1, "without a password"), (10, 9, "method that is not"), (16, 0, "damaged")]
)
def test_a_member_that_cannot_be_unpacked_costs_only_itself(take, offset, value, cause):
    report = take(with_header_field(zipped({"bad.txt": "Text", "good.txt": "Text"}), offset, value))
    assert report.shown == {"good.txt"}
    assert cause in report.failed["bad.txt"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.zip", zipped(NOTES)[:-30], "cut off"),
        ("entry lost.zip", with_header_field(zipped(NOTES), 32, 500), "damaged"),
        ("cut.tar.gz", tarred(NOTES)[:-12], "cut off"),
        ("cut.tar", tarred(NOTES, "w")[:1024], "cut off"),
        ("login page.imscc", b"<html>Please sign in</html>", "not an archive"),
        ("course.rar", b"Rar!\x1a\x07\x01\x00", "Pack the files as a ZIP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_archive_names_the_cause_alone_or_inside_another(take, name, content, cause):
    with pytest.raises(ParseError, match=cause):
        take(content, name)
    report = take({name: content, "good.txt": "Text"})
    assert report.shown == {"good.txt"}
    assert cause in report.failed[name]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_paths_stay_inside_the_archive(take, tmp_path, pack):
    report = take(pack(dict.fromkeys(["../a.txt", f"{tmp_path}/b.txt"[-90:], "C:\\c.txt", "d\\..\\..\\d.txt"], "Text")))
    assert {"a.txt", "c.txt", "d/d.txt"} < report.shown
    assert not any(name.startswith("/") for name in report.shown)
    written = {path for path in tmp_path.rglob("*") if path.is_file()} - {tmp_path / "upload"}
    assert written == {entry.path for entry in report.entries.values()}
    assert all(path.is_relative_to(tmp_path / "out") for path in written)


def test_links_are_not_followed(take, tmp_path):
    (tmp_path / "private.txt").write_text("Private")
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    report = take([(link, str(tmp_path / "private.txt"))])
    assert not report.entries
    assert "not followed" in report.skipped["link.txt"]
