"""Shows a spreadsheet's number as its format code does: 0.3 as 30%, 45356 as a date."""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
COMPARE = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]", re.IGNORECASE)
DIGITS = ("0", "#", "?")
LAST_DAY = 2_957_003  # the last that both of Excel's calendars can show


def format_number(value: float, code: str, from_1904: bool = False) -> str:
    tokens, signed = _section(value, code)
    if any(DATE_PART.fullmatch(token) for token in tokens):
        return _date(value, tokens, from_1904) if 0 <= value < LAST_DAY else _general(value)
    number = Decimal(_general(abs(value))) * 100 ** tokens.count("%")
    places = [index for index, token in enumerate(tokens) if token in DIGITS]
    if not places:
        text = "".join(f"{number:f}" if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    else:
        first, last = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
        while re.match(r",|/[1-9]|\d" if "/" in tokens else ",", "".join(tokens[last:])):
            last += 1
        before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[last:]))
        text = before + _digits(number, tokens[first:last]) + after
    return ("-" if signed and value < 0 and re.search("[1-9]", text) else "") + text.strip()


def _general(value: float) -> str:
    return f"{value:.15g}"


def _section(value: float, code: str) -> tuple[list[str], bool]:
    """The part of the code that applies, and whether a minus sign is still to be written."""
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if CONDITION.search(code):
        for section in sections:
            test = CONDITION.search("".join(section))
            if not test or getattr(operator, COMPARE.get(test[1], "eq"))(value, float(test[2])):
                return section, "-" not in section
        return ["General"], True
    if value < 0 and len(sections) > 1:
        # Red alone does not survive as text.
        return sections[1], not any(re.search(r"[-(−]", _literal(token)) for token in sections[1])
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=400))


def _digits(number: Decimal, tokens: list[str]) -> str:
    pattern = "".join(tokens)
    if fraction := re.fullmatch(r"(.*?)[0#?]+/([0#?]+|\d+)", pattern):
        whole = int(number) if fraction[1] else 0
        if fraction[2][0] in "123456789":
            top, bottom = round((number - whole) * int(fraction[2])), int(fraction[2])
        else:
            top, bottom = Fraction(number - whole).limit_denominator(10 ** len(fraction[2]) - 1).as_integer_ratio()
        return f"{whole or ''} {top}/{bottom}" if top % bottom else str(whole + top // bottom)
    if scientific := re.match(r"[0#?]*\.?([0#?]*)[eE][-+]", pattern):
        return f"{float(number):.{len(scientific[1])}E}"
    while tokens[-1] == ",":
        number, tokens = number / 1000, tokens[:-1]
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = [token for token in tokens[point:] if token in DIGITS]
    integer, _, fractional = f"{_rounded(number, len(decimals)):f}".partition(".")
    fractional = fractional.rstrip("0").ljust(decimals.count("0"), "0")
    integer = integer.lstrip("0").zfill(tokens[:point].count("0"))
    if "," in tokens[:point]:
        integer = f"{int(integer):,}" if integer else ""
    else:  # the digits fill the places from the right, around any dashes, as in 000-0000
        filled = ""
        for token in reversed(tokens[:point]):
            integer, filled = (
                (integer[:-1], integer[-1:] + filled) if token in DIGITS else (integer, _literal(token) + filled)
            )
        integer += filled
    return f"{integer}.{fractional}" if fractional else integer


def _date(value: float, tokens: list[str], from_1904: bool) -> str:
    # Excel counts a 29 February 1900, which never was.
    epoch = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-31" if value < 60 else "1899-12-30")
    places = tokens.count("0") if "." in tokens else 0
    seconds = round(value * 86_400, places)
    moment = epoch + timedelta(seconds=seconds)
    lowered = [token.lower() for token in tokens]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in lowered or "a/p" in lowered else moment.hour
    units = [(index, token.strip("[")[0]) for index, token in enumerate(lowered) if DATE_PART.fullmatch(token)]
    minutes = {
        index
        for place, (index, unit) in enumerate(units)
        if unit == "m"
        and ((place and units[place - 1][1] == "h") or "s" in dict(units[place + 1 : place + 2]).values())
    }
    parts, fraction = [], iter(f"{moment.microsecond:06}")
    for index, token in enumerate(lowered):
        size = len(token)
        if token in ("am/pm", "a/p"):
            parts.append("AM" if moment.hour < 12 else "PM")
        elif token == "0" and places:
            parts.append(next(fraction, "0"))
        elif not DATE_PART.fullmatch(token):
            parts.append(_literal(tokens[index]))
        elif token[0] == "[":
            parts.append(str(int(seconds // {"h": 3600, "m": 60, "s": 1}[token[1]])))
        elif token[0] == "y":
            parts.append(str(moment.year)[0 if size > 2 else 2 :])
        elif size > 2 and token[0] in "md":
            name = calendar.month_name[moment.month] if token[0] == "m" else calendar.day_name[moment.weekday()]
            parts.append(name[:3] if size == 3 else name)
        else:
            month = moment.minute if index in minutes else moment.month
            parts.append(str({"d": moment.day, "m": month, "h": hour, "s": moment.second}[token[0]]).zfill(size))
    return "".join(parts).strip()
