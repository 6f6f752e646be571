import pytest

from plugins.parsers.typography import as_drawn


@pytest.mark.parametrize(
    ("font", "stored", "drawn"),
    [
        ("Wingdings", "\uf0fe \uf0a8 qý", "☑ ☐ ☐☒"),
        ("Wingdings 2", "\uf052\uf0a3R£", "☑☐☑☐"),
        ("Wingdings-Regular", "ü§", "✓•"),
        ("Webdings", "ac", "✓☐"),
        ("ZapfDingbats", "4o", "✓☐"),
        ("Segoe UI Symbol", "R☑", "R☑"),
    ],
)
def test_boxes_keep_their_state_in_any_symbol_font(font, stored, drawn):
    assert as_drawn(stored, font) == drawn
