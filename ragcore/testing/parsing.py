"""The contract of a parser. Parsers read one file at a time, in a process of their own, so threads are not tested."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ragcore.errors import ParseError
from ragcore.extension.component import Kind
from ragcore.extension.parser_contract import Match
from ragcore.testing import samples
from ragcore.testing.contract import Contract
from ragcore.text.cleaning import clean_document
from ragcore.values.documents import Document, SourceFile

_NOISE = random.Random(0).randbytes(2000)


@contextmanager
def _stored(name: str, content: bytes) -> Iterator[SourceFile]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload"  # as in use, the path says nothing of the format
        path.write_bytes(content)
        yield SourceFile(path, name)


class ParserContract(Contract):
    _kind = Kind.PARSER

    def file_holding(self, text: str) -> tuple[str, bytes]:
        """The name and content of a file in the parser's format. By default, the bare text under its first suffix."""
        suffixes = getattr(self.component, "suffixes", ())
        assert suffixes, "give the parser `suffixes`, or override file_holding in the test"
        return f"notes{suffixes[0]}", text.encode()

    def parse(self, name: str, content: bytes) -> Document:
        """What is kept of this file."""
        with _stored(name, content) as source:
            return clean_document(self.build().parse(source))

    def _match(self, name: str, content: bytes) -> Match:
        with _stored(name, content) as source:
            return Match(self.build().match(source))

    def test_it_claims_its_own_files_in_any_letter_case(self) -> None:
        name, content = self.file_holding(samples.EXAM)
        for spelling in (name, name.upper()):
            assert self._match(spelling, content) is not Match.NO, f"it does not claim {spelling}"

    def test_it_leaves_other_files_alone(self) -> None:
        assert self._match("data.unheard-of", _NOISE) <= Match.LAST_RESORT, "it claims a file of random bytes"

    def test_it_keeps_the_text(self) -> None:
        self._check_kept(samples.EXAM)

    def test_non_latin_text(self) -> None:
        self._check_kept(samples.NON_LATIN["korean"])

    def _check_kept(self, text: str) -> None:
        document = self.parse(*self.file_holding(text))
        assert text in " ".join(document.text.split()), f"a file with {text!r} was read as {document.text!r:.300}"
        for block in document.blocks:
            places = (block.locator.page, block.locator.slide, block.locator.cell)
            assert 0 not in places, "pages, slides and cells count from 1"

    def test_a_damaged_file_is_read_or_gives_a_parse_error(self) -> None:
        name, content = self.file_holding(samples.NON_LATIN["korean"])
        for damaged in (content[: len(content) // 2], content[:-2], _NOISE):
            with suppress(ParseError):
                self.parse(name, damaged)
