import struct

import pytest

from ragcore import ParseError
from ragcore.values.documents import MEGABYTE
from tests.ragcore.ingest.archives.packing import cartridge, item, resource, tarred, zipped


def notes(count, size=1):
    return {f"{number}.txt": "x" * size for number in range(count)}


def declaring(size, count):
    """A small ZIP whose directory says that each member has this size."""
    head, *records = zipped(notes(count)).split(b"PK\x01\x02")
    return b"PK\x01\x02".join([head, *(record[:20] + struct.pack("<I", size) + record[24:] for record in records)])


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("limit", "enough", "message"), [("archive_entries", 4, "limit of 3 entries"), ("unpacked_bytes", 400, "399 bytes")]
)
def test_a_limit_may_be_reached_but_not_passed_and_a_refusal_leaves_nothing(
    take, tmp_path, pack, limit, enough, message
):
    with pytest.raises(ParseError, match=message):
        take(pack(notes(4, 100)), **{limit: enough - 1})
    assert not list((tmp_path / "out").iterdir())
    assert len(take(pack(notes(4, 100)), **{limit: enough}).shown) == 4


def test_the_default_limits_refuse_from_the_directory_alone(take):
    with pytest.raises(ParseError, match="limit of 2 GB"):
        take(declaring(190 * MEGABYTE, 11))
    with pytest.raises(ParseError, match="limit of 20,000 entries"):
        take(notes(20_001, 0))
    assert "limit of 200 MB a file" in take(declaring(201 * MEGABYTE, 1)).failed["0.txt"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_large_member_costs_only_itself(take, pack):
    report = take(pack({"large.txt": "x" * 2000, "film.mp4": "x" * 2000, "small.txt": "x"}), file_bytes=1024)
    assert report.shown == {"small.txt"}
    assert list(report.failed) == ["large.txt"]
    assert "limit of 1 KB a file" in report.failed["large.txt"]


def test_inner_archives_share_the_limits(take):
    inner = zipped(notes(3, 1000))
    with pytest.raises(ParseError, match="limit of 7 entries"):
        take({"a.zip": inner, "b.zip": inner}, archive_entries=7)
    with pytest.raises(ParseError, match="limit of 5 KB"):
        take({"a.zip": inner, "b.zip": inner}, unpacked_bytes=5 * 1024)


def test_a_third_level_is_refused_by_name(take):
    archive = {"a.zip": zipped({"b.zip": zipped(notes(1))})}
    with pytest.raises(ParseError, match=r"limit of 2 levels, at a\.zip/b\.zip"):
        take(archive)
    assert take(archive, archive_depth=3).shown == {"a.zip/b.zip/0.txt"}


@pytest.mark.parametrize("kind", ["file", "growing"])
def test_xml_entities_are_refused(take, tmp_path, kind):
    (tmp_path / "private.txt").write_text("Private")
    growing = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 6))
    declared = {"file": f'<!ENTITY e5 SYSTEM "{tmp_path}/private.txt">', "growing": f'<!ENTITY e0 "x">{growing}'}[kind]
    files = cartridge([resource("r", "a.txt")], {"a.txt": "Text"}, item("TITLE", ref="r"))
    files["imsmanifest.xml"] = f"<!DOCTYPE manifest [{declared}]>" + files["imsmanifest.xml"].replace("TITLE", "&e5;")
    with pytest.raises(ParseError, match="declares XML entities"):
        take(files)
