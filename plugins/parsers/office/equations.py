"""Writes the equations of Word and PowerPoint on one line."""

import unicodedata

from plugins.parsers.package import Element, attribute, switch
from plugins.parsers.typography import grouped, one_line


def equation(maths: Element) -> str:
    # PowerPoint stores x as the italic letter U+1D465, which nobody types into a search.
    text = "".join(unicodedata.normalize("NFKC", sign) if sign >= "\U0001d400" else sign for sign in _linear(maths))
    return one_line(text)


def _linear(node: Element) -> str:
    if node is None or node.tag.endswith("Pr") or node.tag in ("del", "moveFrom"):
        return ""

    def part(name: str) -> str:
        return _linear(node.find(name))

    def script(sign: str, name: str) -> str:
        return sign + grouped(text) if (text := part(name)) else ""

    def each(name: str, separator: str) -> str:
        return separator.join(map(_linear, node.findall(name)))

    match node.tag:
        case "t":
            return node.text or ""
        case "f" if attribute(node, "fPr/type") == "noBar":
            return f"{part('num')} choose {part('den')}"
        case "f":
            return f" {grouped(part('num'))}/{grouped(part('den'))} "
        case "sSub" | "sSup" | "sSubSup":
            return f"{grouped(part('e'))}{script('_', 'sub')}{script('^', 'sup')} "
        case "sPre":
            return f" {script('_', 'sub')}{script('^', 'sup')} {part('e')}"
        case "rad":
            return f"({part('e')})^(1/{grouped(part('deg'))})" if part("deg") else f"√({part('e')})"
        case "nary":
            return f"{attribute(node, 'naryPr/chr', default='∫')}{script('_', 'sub')}{script('^', 'sup')} {part('e')}"
        case "d":
            inside = each("e", attribute(node, "dPr/sepChr", default="|")).strip()
            return attribute(node, "dPr/begChr", default="(") + inside + attribute(node, "dPr/endChr", default=")")
        case "func":
            argument = part("e").strip()
            return f" {part('fName').strip()}{argument if argument.startswith('(') else f'({argument})'}"
        case "limLow" | "limUpp":
            return grouped(part("e")) + script("_" if node.tag == "limLow" else "^", "lim")
        case "acc":
            return grouped(part("e")) + attribute(node, "accPr/chr", default="\u0302")
        case "bar":
            return grouped(part("e")) + "\u0305"
        case "m":
            return f"[{each('mr', '; ')}]"
        case "mr":
            return each("e", ", ")
        case "eqArr":
            return each("e", "; ").replace("&", "")
        case "oMathPara":
            return each("oMath", "; ")
        case "phant" if switch(node, "phantPr/show") is False:
            return ""
        case "r" if any(switch(node, f"rPr/{name}") for name in ("vanish", "strike", "dstrike")):
            return ""
    return "".join(map(_linear, node))
