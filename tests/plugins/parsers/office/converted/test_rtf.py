import pytest

from tests.plugins.parsers.builders import rtf
from tests.plugins.parsers.parsing import outline, read, rows

FONTS = r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 Gothic;}{\f3\fcharset2 Wingdings;}}"
HEADER = rf"\ansi\deff0{FONTS}{{\stylesheet{{Normal;}}{{\s1\b heading 1;}}{{\*\cs10 Strong;}}}}"


def read_rtf(body, header=HEADER):
    return read("notes.rtf", rtf(body, header))


def test_structure():
    body = r"""{\footer Spring term\par}{\headerf Unused\par}\pard\s1 Labs\par\pard\outlinelevel1 Safety\par
\pard{\listtext 1.\tab}Mix 10{\super 3} ml{\footnote Or less.}\par{\pict 0a0b\bin2 }}}{\pntext\'b7\tab}Heat\par"""
    assert outline(read_rtf(body)) == [
        "# Labs",
        "## Safety",
        "1. Mix 10^3 ml[1]",
        "[1] Or less.",
        "- Heat",
        "Spring term",
    ]


@pytest.mark.parametrize(
    ("secret", "name"),
    [
        (r"{\v Friday}", "hidden text"),
        (r"\v Friday\v0 ", "hidden text"),
        (r"\v Friday{\footnote\plain Friday}\plain ", "hidden text"),
        (r"{\shp{\*\shpinst{\sp{\sn fHidden}{\sv 1}}{\shptxt\plain Friday}}{\shprslt Friday}}", "hidden text"),
        (r"{\v\u1055?\'e9\emdash{\field{\*\fldinst FORMDROPDOWN{\*\ffl Friday}}}}", "hidden text"),
        (r"{\v{\shp{\*\shpinst{\shptxt\plain Friday}}}}", "hidden text"),
        (r"{\strike Friday}", "struck-out text"),
        (r"{\striked1 Friday}", "struck-out text"),
        (r"{\deleted Friday}", "tracked deletions"),
        (r"{\*\annotation Friday\par{\footnote Friday}}", "comments"),
    ],
)
def test_what_is_hidden_or_deleted_is_withheld(secret, name):
    document = read_rtf(rf"Due on {secret}{{\revised Monday.}}")
    assert (document.text, document.withheld) == ("Due on Monday.", (name,))


@pytest.mark.parametrize(
    ("header", "body", "text"),
    [
        (HEADER, r"caf\'e9 {\f1\'c4\'e0} {\f2\'8e\'8e\'8c\'b1}", "café Да 試験"),
        (HEADER, r"\u233\'e9t{\uc0\u233 } \u-10179?\u-8704?", "été 😀"),
        (r"\ansi\ansicpg1253", r"\'e1\'e2", "αβ"),
        (r"\mac", r"caf\'8e", "café"),
        (HEADER, r"{\upr{?}{\*\ud{\u937?}}} \{a\}", "Ω {a}"),
    ],
)
def test_encodings(header, body, text):
    assert read_rtf(body, header).text == text


@pytest.mark.parametrize(
    ("instruction", "shown"),
    [
        (r'SYMBOL 254 \\f "Wingdings"', "☑"),
        (r"FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}", "☑"),
        (r"FORMCHECKBOX{\*\formfield{\ffres0\ffdefres1}}", "☐"),
        (r"FORMDROPDOWN{\*\formfield{\ffres1{\*\ffl Old}{\*\ffl New}}}", "New"),
    ],
)
def test_fields_keep_their_state(instruction, shown):
    assert read_rtf(rf"{{\field{{\*\fldinst {instruction}}}{{\fldrslt}}}} atlas {{\f3\'a8}}").text == f"{shown} atlas ☐"


def test_a_box_whose_state_was_not_saved_brings_a_warning():
    assert "ticked" in read_rtf(r"{\field{\*\fldinst FORMCHECKBOX}} atlas").warnings[0]


def test_a_rare_code_page_brings_a_warning():
    assert "code page" in read_rtf("Notes", r"\ansicpg850").warnings[0]


def test_a_text_box_stays_apart_from_the_words_around_it():
    assert read_rtf(r"Room 1{\shp{\*\shpinst{\shptxt 20 seats\par}}}").text == "Room 1\n20 seats"


def test_merged_cells_keep_their_columns():
    body = r"""\trowd\trhdr\cellx900\cellx1800\cellx2700\intbl Week\cell Day\cell Topic\cell\row
\trowd\clvmgf\cellx900\cellx1800\cellx2700 1\cell Mon\cell Ice\par and snow\cell\row
\trowd\clvmrg\cellx900\cellx1800\cellx2700\cell Wed\cell Rain\cell\row
\trowd\cellx1800\cellx2700 Later\cell Wind\cell\row"""
    assert [text for _, text in rows(read_rtf(body))] == ["1 | Mon | Ice and snow", "1 | Wed | Rain", "Later |  | Wind"]
