"""Writes MathML on one line."""

from selectolax.lexbor import LexborNode

from plugins.parsers.typography import grouped, one_line

SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}


def formula(math: LexborNode) -> str:
    """The author's own TeX where the page carries it."""
    tex = math.css_first('annotation[encoding="application/x-tex"]')
    return tex.text().strip() if tex else one_line(_linear(math))


def _linear(node: LexborNode) -> str:
    tag = (node.tag or "").rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_linear(child) for child in node.iter() if child.is_element_node]
    if not parts:
        text = node.text().strip("\u2061\u2062\u2063")
        return " " if tag == "mspace" else text if tag == "mtext" else text.strip()
    if tag == "msub" and len(parts) == 2 and parts[1].isdigit() and parts[0][-1:].isalpha():
        return "".join(parts)  # H2O, as people type it
    if tag in SCRIPTS:
        base = grouped(parts[0]) if tag == "msup" and not parts[0].isalnum() else parts[0]
        return base + "".join(sign + grouped(part) for sign, part in zip(SCRIPTS[tag], parts[1:], strict=False))
    match tag:
        case "mfrac":
            return " " + "/".join(map(grouped, parts)) + " "
        case "msqrt":
            return f"√({''.join(parts)})"
        case "mroot":
            return f"({parts[0]})^(1/{grouped(parts[-1])})"
        case "mfenced":
            return f"{node.attributes.get('open') or '('}{', '.join(parts)}{node.attributes.get('close') or ')'}"
        case "mtable":
            return "; ".join(parts)
        case "mtr":
            return " ".join(parts)
    return "".join(parts)
