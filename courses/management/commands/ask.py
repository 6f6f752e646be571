import json
import re
import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from courses.access import Caller
from courses.management import base
from courses.services.ask import ask, warm_up
from courses.services.course.courses import find_course
from courses.services.course.typed_input import parse_pairs, parse_time
from ragcore import AskcourseError, InvalidInput, Locator
from ragcore.text.decoding import decode_verbatim


class Command(base.Command):
    help = "Asks a course a question: as a student and now, unless told otherwise."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", nargs="?")
        parser.add_argument("question", metavar="QUESTION", nargs="?")
        parser.add_argument("--batch", metavar="FILE", help='Lines of {"course", "question"}; - is standard input.')
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--explain", action="store_true", help="Add the trace and the ranked passages.")
        parser.add_argument("--no-cache", action="store_true")
        parser.add_argument("--filter", metavar="KEY=VALUE", action="append", default=[], help="Such as week=3.")
        parser.add_argument("--as-staff", action="store_true", help="Use unreleased and staff-only materials too.")
        parser.add_argument("--at", metavar="WHEN", help="See what students would at that time (ISO 8601).")

    def handle(self, *args: Any, **options: Any) -> None:
        self._options, self._filters = options, parse_pairs(options["filter"])
        if options["batch"] is not None and options["course"] is None:
            self._batch(options["batch"])
        elif options["batch"] is not None or options["question"] is None:
            raise CommandError("Give either a course and a question, or --batch FILE.")
        elif options["json"]:
            self.print_json(self._ask(options["course"], options["question"]))
        else:
            self._print(self._ask(options["course"], options["question"]))

    def _ask(self, code: str, question: object, user: str = "", **more: Any) -> dict[str, Any]:
        options = self._options
        at = None if options["at"] is None else parse_time(options["at"], find_course(code).zone)
        more = {"filters": self._filters, "use_cache": not options["no_cache"], "explain": options["explain"], **more}
        return ask(code, question, Caller(user, options["as_staff"], at), **more)

    def _batch(self, name: str) -> None:
        try:
            data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
        except OSError as error:
            raise CommandError(f"The batch file '{name}' cannot be read: {error.strerror}.") from None
        text, warnings = decode_verbatim(data)
        for warning in warnings:
            self.warn(warning)
        failed, warmed = False, ""
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            if not line.strip():
                continue
            try:
                request = _request(line)
                if request["code"] != warmed:
                    warm_up(find_course(request["code"]))
                    warmed = request["code"]
                self.print_json(self._ask(**request))
            except AskcourseError as error:
                self.print_json({"error": f"Line {number}: {error}"})
                failed = True
        if failed:
            raise SystemExit(1)

    def _print(self, answer: dict[str, Any]) -> None:
        quotes = [f"> {page['quote']}" for page in answer["related"][:1] if page["quote"]]
        matched = answer["matched_question"] and f"The staff answered: {answer['matched_question']}"
        paragraphs = dict.fromkeys([answer["support"], matched, answer["answer"], *quotes, answer["note"]])
        lines = ["\n\n".join(filter(None, paragraphs))]
        for heading, references in (("Sources", answer["citations"]), ("Closest pages", answer["related"])):
            places = dict.fromkeys(f"  {_place(reference)}" for reference in references)
            lines += ["", f"{heading}:", *places] if places else []
        if similar := answer["similar_questions"]:
            lines += ["", "The staff have answered similar questions:", *(f"  {question}" for question in similar)]
        cached = ", from the cache" if answer["cached"] else ""
        lines += ["", f"({answer['status']}, confidence {answer['confidence']:.2f}{cached})"]
        self.stdout.write("\n".join(lines + (_explanation(answer) if "trace" in answer else [])))
        if answer["degraded"]:
            self.warn(f"Warning: these parts failed: {', '.join(answer['degraded'])}.")


def _request(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"It is not valid JSON ({getattr(error, 'msg', 'too large')}).") from None
    if not isinstance(fields, dict):
        raise InvalidInput('It must be an object such as {"course": "CS101", "question": "When is the exam?"}.')
    for key in ("course", "question"):
        if not isinstance(fields.get(key), str):
            raise InvalidInput(f'It needs "{key}", as text.')
    request = {"code": fields["course"], "question": fields["question"]}
    for key in ("user", "conversation"):
        if not isinstance(fields.get(key), str | int | None):
            raise InvalidInput(f'"{key}" must be text or a number.')
        request[key] = "" if fields.get(key) is None else str(fields[key])
    return request | ({"filters": fields["filters"]} if "filters" in fields else {})


def _place(reference: dict[str, Any]) -> str:
    return ", ".join(filter(None, [reference["material"], str(Locator(**reference["locator"]))]))


def _explanation(answer: dict[str, Any]) -> list[str]:
    route = answer["route"]
    lines = ["", f"Route: {route['action']}, query confidence {route['query_confidence']}"]
    lines += [f"  {reason}" for reason in route["reasons"]]
    lines += ["", f"Stages ({answer['timing_ms']['total']} ms in all):"]
    lines += [f"  {step['stage']:<10} {step['component']:<22} {step['ms']:>8.2f} ms" for step in answer["trace"]]
    lines += ["", "Ranked passages:"]
    for rank, passage in enumerate(answer["ranked"], 1):
        scores = ", ".join(f"{name} {score:g}" for name, score in passage.get("scores", {}).items())
        lines += [f"  {rank}. {_place(passage)}", f"     {scores}", f"     {' '.join(passage['text'].split())[:100]}"]
    return lines
