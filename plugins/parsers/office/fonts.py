"""What a font's name says about its text."""

import re

from plugins.parsers.typography import SYMBOL_FONT

MONOSPACED = re.compile(r"courier|consolas|menlo|monaco|\bmono\b|\bcode\b|lucida console|inconsolata", re.IGNORECASE)
WINGDINGS = {0x6F: "☐", 0xA8: "☐", 0xDF: "←", 0xE0: "→", 0xE7: "←", 0xE8: "→", 0xFB: "✗", 0xFC: "✓", 0xFE: "☑"}


def as_drawn(text: str, font: str) -> str:
    font = font.lower()
    if font != "symbol" and not font.startswith("wingdings"):
        return text
    drawn = []
    for character in text:
        code = ord(character) - 0xF000 if "\uf000" <= character <= "\uf0ff" else ord(character)
        if font == "symbol" or code > 0xFF or character.isspace():
            drawn.append(SYMBOL_FONT.get(code, chr(code)))
        else:
            drawn.append(WINGDINGS.get(code, "•"))
    return "".join(drawn)
