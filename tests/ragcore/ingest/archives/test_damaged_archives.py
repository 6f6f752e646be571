"""Whatever the damage, the result is a report or our own error."""

import json
import random
import re
import zipfile

import pytest

from ragcore import ParseError
from tests.ragcore.ingest.archives.packing import Moodle, cartridge, fields, item, page, resource, tarred, zipped

ROUNDS = 100
ODD_VALUES = ["", "0", "-1", "9" * 30, "²", "..", "/", "[]", "null", "{}", "$@NULL@$", "0001-01-01T00:00+23:00", "a"]


def canvas_files():
    resources = [
        resource("a", "wiki_content/a.html", inner='<dependency identifierref="b"/>'),
        resource("b", "web_resources/keys/b.txt", inner='<dependency identifierref="a"/>'),
        resource("c", "c/assignment.xml", kind="assignment_xmlv1p0"),
        resource("d", "d.xml", kind="imsdt_xmlv1p1", inner='<variant identifierref="c"/>'),
    ]
    lock = fields(unlock_at="2131-03-01T09:00:00", locked="true")
    files = {
        "wiki_content/a.html": page("A", '<a href="$IMS-CC-FILEBASE$/keys/b.txt">B</a>', lock_at="2131-03-01"),
        "web_resources/keys/b.txt": "SECRET",
        "c/assignment.xml": f"<assignment>{fields(title='C', text='Write.')}{lock}</assignment>",
        "d.xml": "<topic><title>D</title></topic>",
        "course_settings/files_meta.xml": f'<m><folders><folder path="keys">{lock}</folder></folders></m>',
        "course_settings/module_meta.xml": f'<m><module identifier="m">{lock}</module></m>',
        "course_settings/course_settings.xml": f"<m>{fields(tab_configuration='[{}]')}</m>",
    }
    resources.append(resource("settings", *(name for name in files if "settings" in name), kind="associatedcontent"))
    return cartridge(resources, files, item("Week 1", item("A", ref="a"), item("C", ref="c")))


def moodle_files():
    backup = Moodle(format="weeks", numsections=3, summary="About")
    rule = json.dumps({"op": "&", "c": [{"type": "date", "d": ">=", "t": 1}]})
    backup.section(summary="Welcome", availabilityjson=rule)
    backup.activity("assign", "Essay", {"availability": rule}, intro="Write.", allowsubmissionsfromdate=1)
    backup.activity("book", "Book", inner=f"<chapters><chapter>{fields(pagenum=1, content='A')}</chapter></chapters>")
    backup.section("Inner", component="mod_subsection", itemid=backup.activity("subsection", "Inner"))
    backup.file("mod_resource", "content", backup.activity("resource", "Key", {"visible": 0}), "key.txt", "SECRET")
    return backup.files()


def damage_bytes(data, chance):
    start = chance.randrange(len(data))
    end = start + chance.choice([1, 1, 4, 60])
    filling = chance.choice([chance.randbytes(end - start), b"\xff" * (end - start), bytes(end - start), b""])
    return data[:start] if chance.random() < 0.1 else data[:start] + filling + data[end:]


def damage_member(files, chance):
    name = chance.choice(list(files))
    values = list(re.finditer(r'(?<=>)[^<>]+(?=<)|(?<==")[^"]*(?=")', files[name]))
    if values and chance.random() < 0.7:
        value = chance.choice(values)
        return files | {name: files[name][: value.start()] + chance.choice(ODD_VALUES) + files[name][value.end() :]}
    if chance.random() < 0.3:
        return {other: content for other, content in files.items() if other != name}
    return files | {name: damage_bytes(files[name].encode(), chance)}


def outcome(take, archive, name):
    try:
        report = take(archive, name)
    except ParseError as error:
        assert str(error).endswith(".")
        return None
    for entry in report.entries.values() if report else ():
        assert entry.path.is_file()
        assert not {"", ".", ".."} & set(entry.name.split("/"))
        assert entry.reason or not entry.staff_only
    return report


def readable(report):
    return {name: report.entries[name].path.read_bytes() for name in report.shown}


NESTED = {"Übung.zip": zipped({"a.txt": "A"}), b"\x9abung.tgz": tarred({"b.txt": "B"})}


@pytest.mark.parametrize(
    ("name", "archive"),
    [
        ("course.imscc", zipped(canvas_files())),
        ("stored.imscc", zipped(canvas_files(), zipfile.ZIP_STORED)),
        ("course.mbz", tarred(moodle_files())),
        ("zipped.mbz", zipped(moodle_files())),
        ("nested.zip", zipped(NESTED)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_bytes_give_our_own_errors_and_reveal_nothing(take, name, archive):
    whole, chance = take(archive, name), random.Random(name)
    assert whole.shown and (whole.holds("SECRET") or name == "nested.zip")
    reports = [outcome(take, damage_bytes(archive, chance), name) for _ in range(ROUNDS)]
    assert None in reports
    for report in filter(None, reports):
        assert set(readable(report).values()) <= set(readable(whole).values())
        assert not any("SECRET" in report.text(shown) for shown in report.shown)
    if archive.startswith(b"PK"):  # a gzipped tar has one checksum for all its members
        assert any(report and report.failed and report.shown for report in reports)


@pytest.mark.parametrize("make", [canvas_files, moodle_files])
def test_a_damaged_member_costs_only_itself(take, make):
    whole, chance = take(make()), random.Random(make.__name__)
    reports = [outcome(take, damage_member(make(), chance), "course.zip") for _ in range(ROUNDS)]
    assert any(report and report.failed and report.shown for report in reports)
    assert sum(bool(report and report.shown & whole.shown) for report in reports) > ROUNDS / 2
