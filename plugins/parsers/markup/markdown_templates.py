"""Takes out what a site generator would fill in: Liquid and Jinja tags, shortcodes, variables and inline R."""

import re
from collections.abc import Container, Mapping
from typing import Any

from plugins.parsers.findings import Findings
from plugins.parsers.markup.staff_marks import CONDITIONAL, marked_as

TEMPLATE = re.compile(
    r"\{%-?\s*(?P<literal>raw|highlight)\b[^%]*%\}(?P<content>(?s:.*?))\{%-?\s*end(?P=literal)\s*-?%\}"
    r"|\{(?:%-?|\{[<%])\s*(?P<end>end|/)?(?P<tag>\w[\w-]*)(?P<arguments>(?s:(?!\{%|```).){0,1000}?)-?(?:%\}\}?|>\}\}\}?)"
    r"|\{\{-?\s*(?P<variable>[a-zA-Z_][\w.\[\]-]*|[\"'][^\"']*[\"'](?=\s*\|))\s*(?:\|[^{}]*)?-?\}\}"
    r"|(?<!`)(?P<ticks>`+)(?:(?:r|\{(?:r|python|julia)\}) (?P<code>[^`\n]+)|[^`\n].*?(?<!`))(?P=ticks)(?!`)"
    r"|\$\$.+?\$\$|\$[^\s$][^$\n]*(?<!\s)\$(?!\d)|<code\b.*?</code>|<pre\b(?s:.*?)</pre>"
)
SWITCH = re.compile(r"(?i)time|date|now|release|publish|draft|hid[de]|show|reveal|staff|false|key|sol")


def fill_in(text: str, code_lines: Container[int], fields: Mapping[str, Any], knitted: bool, findings: Findings) -> str:
    """`fields` is the front matter. Only in a `knitted` file is `r x` a value, and not code to show."""
    parts, position, line = [], 0, 0
    hidden: list[str] = []  # the open tag whose text is withheld, and each of that name within it
    for found in TEMPLATE.finditer(text):
        parts.append("" if hidden else text[position : found.start()])
        line += text.count("\n", position, found.start())
        if line in code_lines:
            parts.append("" if hidden else found[0])
        elif not hidden and not (reason := _reason_to_withhold(found)):
            parts.append(_replacement(found, fields, knitted, findings))
        elif not hidden:
            findings.withhold(reason)
            hidden = [found["tag"]]
        elif found["tag"] == hidden[0]:
            hidden = hidden[1:] if found["end"] else [*hidden, found["tag"]]
        position, line = found.end(), line + found[0].count("\n")
    return "".join(parts) + ("" if hidden else text[position:])


def _reason_to_withhold(found: re.Match[str]) -> str:
    tag = "" if found["end"] else found["tag"] or ""
    if tag in ("if", "unless", "case"):
        return CONDITIONAL if marked_as(found["arguments"]) or SWITCH.search(found["arguments"]) else ""
    reason = "comments" if tag == "comment" else marked_as(found["arguments"] if tag == "capture" else tag)
    return reason if reason and re.search(rf"(?:end|/){tag}\b", found.string[found.end() :]) else ""


def _replacement(found: re.Match[str], fields: Mapping[str, Any], knitted: bool, findings: Findings) -> str:
    tag, argument = found["tag"] or "", [*(found["arguments"] or "").split(), ""][0]
    if found["literal"]:
        return found["content"] if found["literal"] == "raw" else f"\n~~~~\n{found['content']}\n~~~~\n"
    if name := found["variable"] or (knitted and found["code"]) or (tag in ("var", "meta", "param") and argument):
        value: Any = fields
        for key in re.split(r"[.$]", name.removeprefix("page.")):
            value = value.get(key) if isinstance(value, Mapping) else None
        if not isinstance(value, str) and not re.search(r"(?i)url|root|^[\"']", name):
            findings.warn("Values that a program fills in are shown as “…”. Upload the finished page to include them.")
        return value if isinstance(value, str) else "…"
    if tag.startswith("include") or tag == "embed":
        findings.note_included(argument)
    elif tag in ("else", "elif", "elsif", "when"):
        findings.warn("Every branch of a template's condition was read. Upload the finished page instead.")
        return "" if found.string[found.start() - 1] == "\n" else " / "
    return "".join(re.findall(r'\b(?:title|caption)="([^"]*)"', found["arguments"])[-1:]) if tag else found[0]
