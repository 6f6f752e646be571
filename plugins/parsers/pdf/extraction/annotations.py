"""What was added to a page afterwards: form fields, typed notes, drawings and comments. The file is not changed."""

import ctypes
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.parsers.pdf.characters import TICKED, UNTICKED

Bounds = tuple[float, float, float, float]  # left, bottom, right and top, in the page's own coordinates

_TYPED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_BY_HAND = (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYLINE)
_SHAPES = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_STAMP)
_SHOWN = (*_TYPED, *_BY_HAND, *_SHAPES, raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_HIGHLIGHT)


class AnnotatedPage:
    """A page whose visible annotations are made part of it, so that they are read like anything else on it."""

    def __init__(self, document: pdfium.PdfDocument, number: int) -> None:
        self.withheld: set[str] = set()
        self.choices: list[tuple[str, Bounds]] = []  # what each check box, radio button and list says
        self.drawings: list[Bounds] = []
        self._form = document.formenv
        self.source = page = document[number - 1]
        shown = False
        for position in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, position)
            if self._take(annotation):
                shown = True
            else:
                raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
            raw.FPDFPage_CloseAnnot(annotation)
        if shown:
            page.render(scale=1 / max(*page.get_size(), 1)).close()  # gives an appearance to those that store none
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            self.source = document[number - 1]

    def _take(self, annotation: Any) -> bool:
        """Note what the annotation says. Returns whether it is to be drawn on the page."""
        raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
        kind, bounds = raw.FPDFAnnot_GetSubtype(annotation), (rect.left, rect.bottom, rect.right, rect.top)
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        if kind not in (*_TYPED, raw.FPDF_ANNOT_LINK) or is_hidden:
            self.withheld.add("attachments" if kind == raw.FPDF_ANNOT_FILEATTACHMENT else "comments")
        if kind == raw.FPDF_ANNOT_REDACT:  # marked for removal, and still in the file
            return _draw(annotation, "{0:f} {1:f} m {2:f} {1:f} l {2:f} {3:f} l {0:f} {3:f} l f".format(*bounds))
        if is_hidden:
            return False
        if kind == raw.FPDF_ANNOT_WIDGET and (choice := self._choice(annotation)) is not None:
            self.choices += [(choice, bounds)] if choice else []
            return False
        if kind == raw.FPDF_ANNOT_FREETEXT:  # with no stored appearance, PDFium needs a font and draws a single line
            letters = len(_text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
            size = (rect.right - rect.left) / (0.6 * letters + 1)
            raw.FPDFAnnot_SetStringValue(annotation, b"DA", _wide(f"/Helv {min(size, 10):f} Tf 0 g"))
        if kind in _BY_HAND:
            self.drawings.append(bounds)
        start, end = raw.FS_POINTF(), raw.FS_POINTF()
        if raw.FPDFAnnot_GetLine(annotation, start, end) and not raw.FPDFAnnot_HasKey(annotation, b"AP"):
            return _draw(annotation, f"{start.x:f} {start.y:f} m {end.x:f} {end.y:f} l S")  # PDFium has none
        return kind in _SHOWN

    def _choice(self, widget: Any) -> str | None:
        """None for a field that is typed into. A list is drawn with all its options, so it is not read as drawn."""
        form = self._form
        if (count := raw.FPDFAnnot_GetOptionCount(form, widget)) > 0:
            chosen = [index for index in range(count) if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
            labels = [_text(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen]
            return ", ".join(labels) or _text(raw.FPDFAnnot_GetFormFieldValue, form, widget)
        kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
        state = _text(raw.FPDFAnnot_GetStringValue, widget, b"AS")
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON) or (state and kind < 0):
            return UNTICKED if (state or _text(raw.FPDFAnnot_GetStringValue, widget, b"V")) in ("", "Off") else TICKED
        return None


def _text(function: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := function(*arguments, None, 0))
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "ignore").split())


def _draw(annotation: Any, operators: str) -> bool:
    return bool(raw.FPDFAnnot_SetAP(annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL, _wide(operators)))


def _wide(text: str) -> Any:
    return (raw.FPDF_WCHAR * (len(text) + 1))(*text.encode())
