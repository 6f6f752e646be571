"""LaTeX as MathML, which browsers draw and screen readers speak with no script."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

LONGEST = 2000
# Prices and shell variables are no formulas: each $ must touch the formula, and no letter or digit outside it.
FORMULA = re.compile(
    rf"\$\$[^$]{{1,{LONGEST}}}\$\$|\\\[.{{1,{LONGEST}}}?\\\]|\\\(.{{1,{LONGEST}}}?\\\)"
    rf"|\\begin\{{(?P<environment>[a-zA-Z]+\*?)\}}.{{1,{LONGEST}}}?\\end\{{(?P=environment)\}}"
    r"|(?<![A-Za-z0-9\\$])\$(?!\s)[^$\n`]+(?<![\s\\/])\$(?![A-Za-z0-9{(])"
    r"|\$ [^$\n`]*[\\^_][^$\n`]* \$",
    re.DOTALL,
)
_DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|Declare)")  # could expand without end
_UNDRAWN = re.compile(r"\\label\{[^}]*\}|\\nonumber|\\notag|\\(?:begin|end)\{(?:equation|displaymath)\*?\}")
# The starred form, since the converter would number the lines from 1 whatever the material calls them.
_ALIGNED = re.compile(r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered|multline)\*?\}")
_TAGS = re.compile(
    "math|mrow|mi|mn|mo|ms|mtext|mspace|mfrac|msqrt|mroot|mstyle|mpadded|mphantom|menclose"
    "|msub|msup|msubsup|munder|mover|munderover|mtable|mtr|mtd"
)
_ATTRIBUTES = re.compile(
    "accent|accentunder|columnalign|display|displaystyle|fence|form|largeop|linethickness|lspace|mathvariant"
    "|maxsize|minsize|movablelimits|rspace|scriptlevel|separator|stretchy|width"
)


def as_mathml(formula: str) -> str | None:
    """None if it cannot be drawn faithfully: it is then better shown as it was written."""
    if _DEFINITION.search(formula):
        return None
    inline = formula.startswith("\\(") or (formula.startswith("$") and not formula.startswith("$$"))
    latex = formula if formula.startswith("\\begin") else re.sub(r"\A(\$\$?|\\.)|(\$\$?|\\.)\Z", "", formula)
    latex = _ALIGNED.sub(r"\\\1{align*}", _UNDRAWN.sub("", latex)).replace("\\tag", "\\qquad\\tag")
    try:
        return _written(convert_to_element(latex, display="inline" if inline else "block"))
    except Exception:  # the converter's errors have no common base
        return None


def _written(element: Element) -> str:
    """The converter's own output would pass on markup from \\text and addresses from \\href."""
    text = html.unescape(element.text or "")
    if not _TAGS.fullmatch(element.tag) or (element.tag == "mi" and re.match(r"\\[a-zA-Z]", text)):
        raise ValueError("an unknown command")
    if element.tag in ("mfrac", "mroot", "msub", "msup") and len(element) != 2:
        raise ValueError("a part is missing")
    attributes = "".join(
        f' {name}="{html.escape(value)}"' for name, value in element.items() if _ATTRIBUTES.fullmatch(name)
    )
    return f"<{element.tag}{attributes}>{html.escape(text)}{''.join(map(_written, element))}</{element.tag}>"
