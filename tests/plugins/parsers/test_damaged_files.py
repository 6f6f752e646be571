"""However a file is damaged, it is read or refused with one of our own messages."""

import random

import pytest

from ragcore import ParseError
from tests.plugins.parsers.builders import SCHEDULE, schedules, unzipped, zipped
from tests.plugins.parsers.parsing import read

FILES = schedules(SCHEDULE[:5]) | {"talk.vtt": b"WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann>Hello there.\n"}
SIGNS = r"""
$ $$ \[ \] \( { } [ ] ][1] ( ) < > </ <!-- --> <table> <td <b> <math> <mfrac> & &#0; " ' ` ``` | --- ::: # * - 1. a)
• , ; : % \ \\ \begin{tabular} \end{itemize} \item \if \fi \def \newcommand \' \verb é 試 WEBVTT 00:01.000
"""
MARKUP = [*SIGNS.split(), "\n", "\n\n", "\t", "  ", " ", "word", "Some Words"]


def damage(data, chance):
    at = chance.randrange(len(data))
    end = at + chance.randint(1, 40)
    middle = chance.choice([b"", chance.randbytes(end - at), data[at:end] * 3, chance.choice(MARKUP).encode()])
    return data[:at] + middle + (data[end:] if chance.random() < 0.85 else b"")


def damage_a_part(data, chance):
    parts = {name: content for name, content in unzipped(data).items() if "WithEffects" not in name}
    name = chance.choice([name for name in parts if not any(word in name for word in ("Layout", "theme", "Props"))])
    parts[name] = damage(parts[name], chance)
    return zipped({name: content for name, content in parts.items() if chance.random() < 0.98})


@pytest.mark.parametrize("name", FILES)
def test_damaged_files_give_only_our_own_errors(name):
    chance = random.Random(name)
    is_package, survivors = FILES[name].startswith(b"PK"), 0
    for turn in range(24 if is_package else 80):
        data = (damage_a_part if is_package and turn % 2 else damage)(FILES[name], chance)
        try:
            survivors += bool(read(name, data).text.strip())
        except ParseError as error:
            assert not str(error).startswith("The parser"), data  # the words for a crash
    assert survivors > 2


def test_a_fault_in_a_reader_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("plugins.parsers.office.word.read", lambda source: [][0])
    with pytest.raises(ParseError, match=r"^The parser 'docx' failed on this file \(IndexError"):
        read("plan.docx", FILES["plan.docx"])


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html", ".csv", ".tex", ".py"])
def test_no_text_is_too_odd_for_the_formats_that_people_type(suffix):
    chance = random.Random(suffix)
    for _ in range(200):
        text = "Opening words.\n\n" + "".join(chance.choices(MARKUP, k=chance.randint(1, 40)))
        assert "Opening words." in read(f"notes{suffix}", text).text, text
