"""What a font's name says about its text."""

import re

MONOSPACED = re.compile(r"courier|consolas|menlo|monaco|\bmono\b|\bcode\b|lucida console|inconsolata", re.IGNORECASE)
# The Symbol font draws "m" as "μ": read as it is stored, 5 μg would become 5 mg.
SYMBOL = {
    **dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
    **dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(range(0xA2, 0xBD), "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True)),
    **dict(zip(range(0xC4, 0xE0), "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", strict=True)),
    0x22: "∀",
    0x24: "∃",
    0x40: "≅",
    0x5C: "∴",
    0x5E: "⊥",
    0xE5: "∑",
    0xF2: "∫",
}
WINGDINGS = {0x6F: "☐", 0xA8: "☐", 0xDF: "←", 0xE0: "→", 0xE7: "←", 0xE8: "→", 0xFB: "✗", 0xFC: "✓", 0xFE: "☑"}


def as_drawn(text: str, font: str) -> str:
    font = font.lower()
    if font != "symbol" and not font.startswith("wingdings"):
        return text
    drawn = []
    for character in text:
        code = ord(character) - 0xF000 if "\uf000" <= character <= "\uf0ff" else ord(character)
        if font == "symbol" or code > 0xFF or character.isspace():
            drawn.append(SYMBOL.get(code, chr(code)))
        else:
            drawn.append(WINGDINGS.get(code, "•"))
    return "".join(drawn)
