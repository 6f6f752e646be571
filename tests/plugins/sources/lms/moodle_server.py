"""A stand-in for one Moodle course's web services, with a student's and a teacher's view.

The comments name the files of moodle/moodle that each part follows.
"""

import itertools
import json
import time
from html import escape
from urllib.parse import quote

from tests.plugins.sources.lms.loopback import Lms, Reply, redirect

COURSE = 7
STUDENT, TEACHER = "5" * 32, "7" * 32
CHANGED = 1_799_150_400  # 5 January 2027
FUNCTIONS = (
    "core_webservice_get_site_info",
    "core_course_get_contents",
    "core_course_get_user_administration_options",
    "core_group_get_course_user_groups",
    "mod_assign_get_assignments",
    "mod_forum_get_forums_by_courses",
    "mod_forum_get_forum_discussions",
    "core_calendar_get_calendar_events",
)


def error(code):
    """webservice/rest/locallib.php: with the status 200."""
    return Reply({"exception": "moodle_exception", "errorcode": code, "message": f"Debugging shows {STUDENT}"})


def restriction(*conditions, op="&", greyed_out=True):
    """availability/classes/tree.php. A student who fails it sees the item greyed out, or not at all."""
    return {"op": op, "c": conditions, "show": greyed_out}


def is_met(rule):
    """By a student in no group, with no grades, completed activities or profile fields."""
    if rule is None:
        return True
    if "op" not in rule:
        return rule["type"] == "date" and (time.time() >= rule["t"]) == (rule["d"] == ">=")
    met = (all if "&" in rule["op"] else any)(map(is_met, rule["c"]))
    return met != rule["op"].startswith("!")


class Moodle(Lms):
    def __init__(self):
        super().__init__()
        self.sections, self.events, self.groups = [], [], []
        self.tokens, self.functions = {STUDENT, TEACHER}, list(FUNCTIONS)
        self.allows_downloads = self.enables_availability = self.enables_rest = self.shows_course = True
        self.redirects_downloads = False  # as a site with an object store does
        self._stored, self._ids = {}, itertools.count(100)
        self.section("General")

    @property
    def address(self):
        return f"{self.origin}/moodle/course/view.php?id={COURSE}"

    # What a teacher makes. Activities go into the last section.

    def section(self, name, summary="", **settings):
        defaults = {"id": next(self._ids), "name": escape(name), "section": len(self.sections), "summary": summary}
        defaults |= {"visible": 1, "hiddenbynumsections": 0, "component": None, "itemid": None, "availability": None}
        self.sections.append(section := defaults | {"modules": []} | settings)
        return section

    def subsection(self, name, summary="", **settings):  # mod/subsection/lib.php
        holder = self.activity("subsection", name, **settings)
        return self.section(name, summary, component="mod_subsection", itemid=holder["instance"])

    def activity(self, modname, name, **settings):
        id = next(self._ids)
        module = {"id": id, "instance": next(self._ids), "modname": modname, "name": escape(name), "availability": None}
        module |= {"visible": 1, "visibleoncoursepage": 1}
        module |= {"url": f"{self.origin}/moodle/mod/{modname}/view.php?id={id}"} if modname != "label" else {}
        self.sections[-1]["modules"].append(module := module | settings)
        return module

    def file(self, name, text, path="/", **settings):
        address = f"/moodle/webservice/pluginfile.php/{next(self._ids)}{path}{name}"
        file = {"type": "file", "filename": name, "filepath": path, "filesize": len(text.encode()), "sortorder": 0}
        file |= {"fileurl": f"{self.origin}{quote(address)}?forcedownload=1", "timemodified": CHANGED, "_text": text}
        self._stored[address] = file = file | settings
        return file

    def page(self, name, text, *files, **settings):  # mod/page/lib.php
        return self.activity("page", name, contents=[*files, self.file("index.html", text, filesize=0)], **settings)

    def resource(self, name, filename, text, *others, **settings):  # mod/resource/lib.php
        return self.activity("resource", name, contents=[self.file(filename, text, sortorder=1), *others], **settings)

    def book(self, name, *chapters, **settings):
        """Each chapter is its title, its text, and whether it is a subchapter and hidden."""
        kept = [
            {"title": title, "hidden": str(hidden), "level": level}
            | {"_file": self.file("index.html", text, f"/{next(self._ids)}/", filesize=0)}
            for title, text, level, hidden in chapters
        ]
        return self.activity("book", name, _chapters=kept, **settings)

    def assignment(self, name, intro="", module=None, **settings):
        defaults = {"intro": intro, "duedate": 0, "allowsubmissionsfromdate": 0, "_alwaysshowdescription": 1}
        defaults |= {"timemodified": CHANGED, "submissionattachments": 0, "introfiles": [], "introattachments": []}
        return self.activity("assign", name, _assignment=defaults | settings, **module or {})

    def forum(self, name, *discussions, type="news", **settings):
        return self.activity("forum", name, _type=type, _discussions=list(discussions), **settings)

    def discussion(self, subject, message, **settings):
        defaults = {"id": next(self._ids), "discussion": next(self._ids), "subject": escape(subject), "groupid": -1}
        return defaults | {"message": message, "created": CHANGED, "timestart": 0, "timeend": 0} | settings

    def event(self, name, description="", module=None, **settings):
        event = {"id": next(self._ids), "name": escape(name), "description": description, "eventtype": "course"}
        event |= {"courseid": COURSE, "groupid": 0, "modulename": None, "instance": 0, "visible": 1}
        event |= {"timestart": CHANGED, "timeduration": 0, "timemodified": CHANGED}
        if module:
            event |= {"modulename": module["modname"], "instance": module["instance"], "eventtype": "close"}
        self.events.append(event | settings)

    # The server.

    def answer(self, request):
        if request.path.startswith("/moodle/webservice/pluginfile.php/"):
            return self._download(request)
        if request.path != "/moodle/webservice/rest/server.php":
            return Reply(b"Not found", 404)
        if not self.enables_rest:  # webservice/rest/server.php
            return Reply(status=403)
        if request.get("moodlewsrestformat") != "json":
            return Reply(b"<?xml version='1.0'?><RESPONSE/>")
        if request.get("wstoken") not in self.tokens:  # webservice/lib.php
            return error("invalidtoken")
        if request.get("wsfunction") not in self.functions:
            return error("accessexception")
        is_open = request.get("courseid") == str(COURSE) and (self.shows_course or request.get("wstoken") == TEACHER)
        if request.get("wsfunction") == "core_course_get_contents" and not is_open:  # whatever keeps the account out
            return error("errorcoursecontextnotvalid")
        view = getattr(self, f"_{request.get('wsfunction')}")
        return Reply(_public(view(request, request.get("wstoken") == TEACHER)))

    def _download(self, request):  # webservice/pluginfile.php
        if request.get("token") not in self.tokens or not self.allows_downloads:
            code = "accessexception" if request.get("token") in self.tokens else "invalidtoken"
            return Reply({"error": "Access control exception", "errorcode": code, "stacktrace": None})
        file = self._stored[request.path]
        if self.redirects_downloads and file["filesize"]:
            return redirect(self.store.address_of(file["_text"].encode()))
        return Reply(
            file["_text"].encode(), headers={"Content-Type": "text/plain" if file["filesize"] else "text/html"}
        )

    def _core_webservice_get_site_info(self, request, is_teacher):  # webservice/externallib.php
        info = {"userid": 3 + is_teacher, "userissiteadmin": False, "downloadfiles": int(self.allows_downloads)}
        return info | {"functions": [{"name": name, "version": "2025"} for name in self.functions]}

    def _core_course_get_user_administration_options(self, request, is_teacher):  # course/lib.php, as a non-editing one
        options = {"update": False, "backup": False, "reports": is_teacher, "badges": True}
        listed = [{"name": name, "available": available} for name, available in options.items()]
        return {"courses": [{"id": COURSE, "options": listed}], "warnings": []}

    def _core_group_get_course_user_groups(self, request, is_teacher):  # group/externallib.php, lib/grouplib.php
        return {"groups": [one for one in self.groups if is_teacher or not one.get("_is_hidden")], "warnings": []}

    def _may_open(self, part, is_teacher):
        """lib/modinfolib.php. A subsection's own flags stand here, so that the reader has to look at its holder."""
        return is_teacher or bool(part["visible"] and is_met(part["availability"]))

    def _with_access(self, part, is_teacher):
        """A student is told of a restriction only in words, and only if they fail it."""
        rule, is_open = part["availability"], self._may_open(part, is_teacher)
        told = {"availabilityinfo": "Not available unless…"} if rule and rule["show"] and not is_open else {}
        return {name: value for name, value in part.items() if name != "availability"} | told | {"uservisible": is_open}

    def _core_course_get_contents(self, request, is_teacher):  # course/externallib.php
        sections = []
        for section in self.sections:  # whose rules are never sent, even to a teacher
            shown = self._with_access(section, is_teacher)
            modules = (self._module(one, is_teacher) for one in section["modules"] if shown["uservisible"])
            shown["modules"] = [one for one in modules if one["uservisible"] or "availabilityinfo" in one]
            shown["summary"] = section["summary"] if section["visible"] or is_teacher else ""
            sections += [shown] if shown["uservisible"] or (section["availability"] or {}).get("show", True) else []
        return sections

    def _module(self, module, is_teacher):
        shown = self._with_access(module, is_teacher)
        if is_teacher and self.enables_availability:
            shown["availability"] = module["availability"] and json.dumps(module["availability"])
        if "_chapters" in module:
            shown["contents"] = _book_contents(module["_chapters"], is_teacher)
        if not shown["uservisible"]:  # though its description is still sent
            shown.pop("contents", None)
        return shown

    def _open_modules(self, modname, is_teacher):
        modules = (
            one for section in self.sections if self._may_open(section, is_teacher) for one in section["modules"]
        )
        return [one for one in modules if one["modname"] == modname and self._may_open(one, is_teacher)]

    def _mod_assign_get_assignments(self, request, is_teacher):  # mod/assign/externallib.php
        if request.get("courseids[0]") != str(COURSE):
            return {"courses": [], "warnings": [{"item": "course", "warningcode": "2"}]}
        assignments = []
        for module in self._open_modules("assign", is_teacher):
            work = module["_assignment"] | {"id": module["instance"], "cmid": module["id"], "name": module["name"]}
            if not work["_alwaysshowdescription"] and time.time() < work["allowsubmissionsfromdate"]:
                work = {name: value for name, value in work.items() if not name.startswith("intro")}
            assignments.append(work)  # with its submission-time attachments, as once the account has begun one
        return {"courses": [{"id": COURSE, "assignments": assignments}], "warnings": []}

    def _mod_forum_get_forums_by_courses(self, request, is_teacher):  # mod/forum/externallib.php
        forums = self._open_modules("forum", is_teacher)
        return [{"id": forum["instance"], "cmid": forum["id"], "type": forum["_type"]} for forum in forums]

    def _mod_forum_get_forum_discussions(self, request, is_teacher):
        """With visible groups, a student gets other groups' posts too."""
        [forum] = [
            one for one in self._open_modules("forum", is_teacher) if str(one["instance"]) == request.get("forumid")
        ]
        now = time.time()
        shown = [
            one for one in forum["_discussions"] if is_teacher or one["timestart"] <= now < (one["timeend"] or 2**40)
        ]
        return {"discussions": shown, "warnings": []}

    def _core_calendar_get_calendar_events(self, request, is_teacher):  # calendar/externallib.php
        def is_given(event):
            if event["eventtype"] in ("user", "site"):
                return request.get(f"options[{event['eventtype']}events]", "1") == "1"
            if event["modulename"]:
                return event["instance"] in (
                    one["instance"] for one in self._open_modules(event["modulename"], is_teacher)
                )
            return request.get("events[courseids][0]") == str(COURSE) and event["visible"] and not event["groupid"]

        return {"events": list(filter(is_given, self.events)), "warnings": []}


def _book_contents(chapters, is_teacher):
    """mod/book/lib.php: a teacher gets hidden chapters too, which only the structure marks."""
    structure, shown = [], [chapter for chapter in chapters if is_teacher or chapter["hidden"] == "0"]
    for chapter in shown:
        entry = _public(chapter) | {"href": f"{chapter['_file']['filepath'][1:]}index.html", "subitems": []}
        if chapter["level"] and not structure:
            structure.append({"subitems": []})
        (structure[-1]["subitems"] if chapter["level"] else structure).append(entry)
    listing = {"type": "content", "filename": "structure", "filepath": "/", "filesize": 0, "fileurl": None}
    return [listing | {"content": json.dumps(structure)}, *(chapter["_file"] for chapter in shown)]


def _public(value):
    """Keys that start with an underscore are the stand-in's own."""
    if isinstance(value, dict):
        return {name: _public(inner) for name, inner in value.items() if not name.startswith("_")}
    return list(map(_public, value)) if isinstance(value, list) else value
