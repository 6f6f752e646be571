"""A parser turns a file into blocks of text. It must leave out whatever students should not read."""

from pydantic import Field

from ragcore import Block, BlockKind, Document, Options, Parser, SourceFile, decode_text


class StarterOptions(Options):
    private: str = Field("Staff:", min_length=1, description="Lines that start with this are kept from students.")


class StarterParser(Parser):
    """Reads .faq files, whose lines start with "Q:" or "A:"."""

    name = "starter"
    suffixes = (".faq",)
    Options = StarterOptions

    def parse(self, source: SourceFile) -> Document:
        # For a file that cannot be read, raise ParseError with the cause and the remedy, as this does.
        text, warnings = decode_text(source.path.read_bytes(), source.language)
        blocks, withheld = [], []
        for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
            if line.startswith(self.options.private):
                withheld.append(f"line {number} (for staff)")
            elif line.startswith("Q:"):
                blocks.append(Block(BlockKind.HEADING, line.removeprefix("Q:").strip(), level=1))
            elif line:
                blocks.append(Block(BlockKind.PARAGRAPH, line.removeprefix("A:").strip()))
        return Document(tuple(blocks), warnings=warnings, withheld=tuple(withheld))
