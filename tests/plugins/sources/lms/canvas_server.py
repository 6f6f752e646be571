"""A stand-in for one Canvas course, as a teacher's token sees it: everything is handed out, whatever hides it.

The comments name the files of instructure/canvas-lms that each part follows. Controllers are in app/controllers.
"""

import itertools
import re
from datetime import UTC, datetime
from urllib.parse import urlencode

from tests.plugins.sources.lms.loopback import Lms, Reply, redirect

COURSE, ACCOUNT, TERM = 7, 1, 2
CLIENT_ID, CLIENT_SECRET, CODE, REFRESH_TOKEN = "10000001", "client-secret", "one-time-code", "7~refresh-token"
OWN_TOKEN = "7~made-by-hand"
CHANGED = "2027-01-05T12:00:00Z"
NO_DATES = {"due_at": None, "unlock_at": None, "lock_at": None}
NO_PERIOD = {"start_at": None, "end_at": None}
TABS = ("home", "announcements", "assignments", "pages", "files", "syllabus", "modules")

NOT_FOUND = Reply({"errors": [{"message": "The specified resource does not exist."}]}, 404)
# doc/api/oauth.md: only a bad token brings the header.
BAD_TOKEN = Reply({"errors": [{"message": "Invalid access token."}]}, 401, {"WWW-Authenticate": 'Bearer realm="lms"'})
UNAUTHORIZED = Reply({"status": "unauthorized", "errors": [{"message": "user not authorized"}]}, 401)
NO_SCOPE = Reply({"errors": [{"message": "Insufficient scopes on access token."}]}, 401)
# doc/api/throttling.md, today and formerly.
THROTTLED = Reply(b"429 Too Many Requests (Rate Limit Exceeded)", 429, {"Retry-After": "0"})
THROTTLED_BY_403 = Reply(b"403 Forbidden (Rate Limit Exceeded)", 403)


class Canvas(Lms):
    """Records are kept as Canvas's JSON. Keys that start with an underscore are what its lists do not show."""

    def __init__(self):
        super().__init__()
        self.course = {"id": COURSE, "workflow_state": "available", "default_view": "modules"}
        self.course |= {"enrollments": [{"type": "teacher"}], "_syllabus_body": None}
        self.course |= {"root_account_id": ACCOUNT, "enrollment_term_id": TERM, **NO_PERIOD}
        self.course |= {"restrict_enrollments_to_course_dates": False}
        self.settings = {"restrict_student_future_view": False, "restrict_student_past_view": False}
        self.term = {"id": TERM, "overrides": {}, **NO_PERIOD}  # lib/api/v1/enrollment_term.rb
        self.hidden_tabs, self.sections = set(), []
        self.pages, self.assignments, self.files, self.folders = [], [], [], []
        self.modules, self.announcements, self.events = [], [], []
        self.allows_includes, self.differentiated_files, self.uses_verifiers = True, False, True
        self.most_per_page, self.quota = 100, 700.0
        self.scopes, self.access_token, self.refresh_token = None, None, REFRESH_TOKEN
        self._ids = itertools.count(100)
        self.root = self.folder("course files", parent_folder_id=None)
        self.section()

    @property
    def address(self):
        return f"{self.origin}/courses/{COURSE}"

    # What a teacher makes. `overrides`, `only_visible_to_overrides` and a page's dates are its "Assign to".

    def _add(self, records, defaults, settings):
        unlisted = {
            "_overrides": settings.pop("overrides", []),
            "_only": settings.pop("only_visible_to_overrides", False),
        }
        records.append(record := {"id": next(self._ids)} | unlisted | defaults | settings)
        return record

    def section(self, students=20, **settings):  # sections_controller.rb
        defaults = {"restrict_enrollments_to_section_dates": None, "_students": students, **NO_PERIOD}
        return self._add(self.sections, defaults, settings)

    def page(self, title, body, dates=None, **settings):  # lib/api/v1/wiki_page.rb: no dates, no audience
        url = re.sub(r"\W+", "-", title.lower())
        defaults = {"title": title, "url": url, "html_url": f"{self.address}/pages/{url}", "published": True}
        defaults |= {"publish_at": None, "front_page": False, "locked_for_user": False, "updated_at": CHANGED}
        page = self._add(self.pages, defaults | {"_body": body, "_dates": dates or {}}, settings)
        page["page_id"] = page.pop("id")
        return page

    def assignment(self, name, description="", **settings):  # lib/api/v1/assignment.rb
        defaults = {"name": name, "description": description, "published": True, "updated_at": CHANGED, **NO_DATES}
        work = self._add(self.assignments, defaults | {"submission_types": ["online_upload"]}, settings)
        work["html_url"] = f"{self.address}/assignments/{work['id']}"
        return work

    def folder(self, name, parent=None, **settings):  # lib/api/v1/folders.rb
        above = parent or (self.folders and self.root)
        defaults = {"name": name, "parent_folder_id": above and above["id"], "locked": False, "locked_for_user": False}
        defaults |= {"hidden": (above or {}).get("hidden"), "unlock_at": None, "lock_at": None}
        return self._add(self.folders, defaults, settings)

    def file(self, name, text, folder=None, **settings):  # lib/api/v1/attachment.rb: only `hidden` is inherited
        folder = folder or self.root
        defaults = {"display_name": name, "folder_id": folder["id"], "content-type": "text/plain", "_text": text}
        defaults |= {"locked": False, "hidden": bool(folder["hidden"]), "unlock_at": None, "lock_at": None}
        return self._add(self.files, defaults | {"locked_for_user": False, "modified_at": CHANGED}, settings)

    def module(self, name, *contents, unpublished=(), required=(), **settings):  # lib/api/v1/context_module.rb
        items = [
            {"id": next(self._ids), "published": content not in unpublished and content.get("published", True)}
            | self._module_item(content)
            | ({"completion_requirement": {"type": "must_view"}} if content in required else {})
            for content in contents
        ]
        defaults = {"name": name, "published": True, "unlock_at": None, "prerequisite_module_ids": []}
        defaults |= {"require_sequential_progress": False, "_items": items, "_contents": contents}
        return self._add(self.modules, defaults, settings)

    def _module_item(self, content):
        if "page_id" in content:
            return {"type": "Page", "title": content["title"], "page_url": content["url"]}
        if "display_name" in content:
            return {"type": "File", "title": content["display_name"], "content_id": content["id"]}
        if "quiz_id" in content:
            return {"type": "Quiz", "title": content["name"], "content_id": content["quiz_id"]}
        if "discussion_topic" in content:
            return {"type": "Discussion", "title": content["name"], "content_id": content["discussion_topic"]["id"]}
        return {"type": "Assignment", "title": content["name"], "content_id": content["id"]}

    def announcement(self, title, message, **settings):  # lib/api/v1/discussion_topics.rb: no updated_at
        """app/models/announcement.rb: it is `published` even while `_is_posted` is false."""
        defaults = {"title": title, "message": message, "published": True, "posted_at": CHANGED, "locked": True}
        defaults |= {"delayed_post_at": None, "lock_at": None, "is_section_specific": False, "attachments": []}
        post = self._add(self.announcements, defaults | {"_is_posted": True}, settings)
        post["html_url"] = f"{self.address}/discussion_topics/{post['id']}"
        return post

    def event(self, title, description="", **settings):  # lib/api/v1/calendar_event.rb
        defaults = {"title": title, "description": description, "context_code": f"course_{COURSE}", "hidden": False}
        defaults |= {"start_at": CHANGED, "end_at": CHANGED, "all_day": False, "workflow_state": "active"}
        event = self._add(self.events, defaults | {"child_events": [], "updated_at": CHANGED}, settings)
        event["html_url"] = f"{self.origin}/calendar?event_id={event['id']}&include_contexts=course_{COURSE}"
        return event

    def link(self, record, words="this"):
        if "page_id" in record:
            return f'<a href="{record["html_url"]}">{words}</a>'
        return f'<a href="{self.address}/files/{record["id"]}?verifier=uuid{record["id"]}&amp;wrap=1">{words}</a>'

    # The server.

    def answer(self, request):
        if request.path == "/login/oauth2/auth":  # the teacher agrees at once
            self.scopes, self._redirect_uri = request.get("scope").split(), request.get("redirect_uri")
            return redirect(f"{self._redirect_uri}?{urlencode({'code': CODE, 'state': request.get('state')})}")
        if request.path == "/login/oauth2/token" and request.method == "POST":
            return self._token(request)
        if download := re.fullmatch(r"/files/(\d+)/download", request.path):
            return self._download(request, int(download[1]))
        if not self._has_token(request):
            return BAD_TOKEN
        if request.path == "/login/oauth2/token" and request.method == "DELETE":
            self.access_token = self.refresh_token = None
            return Reply({})
        for route, view in self._routes().items():
            if match := re.fullmatch(re.sub(r":\w+", "([^/]+)", f"/api/v1/{route}"), request.path):
                if not self._is_in_scope(f"/api/v1/{route}"):
                    return NO_SCOPE
                if route.startswith("courses") and match[1] != str(COURSE):
                    return NOT_FOUND
                reply = view(request, *match.groups()[1:])
                return Reply(reply.body, reply.status, reply.headers | {"X-Rate-Limit-Remaining": str(self.quota)})
        return NOT_FOUND

    def _routes(self):
        course = "courses/:course_id"
        return {
            "courses/:id": self._course,
            f"{course}/settings": lambda r: Reply(self.settings),
            f"{course}/sections": self._sections,
            "accounts/:account_id/terms/:id": lambda r, id: Reply(_find([self.term], id)),
            f"{course}/tabs": self._tabs,
            f"{course}/modules": self._modules,
            f"{course}/modules/:module_id/items": lambda r, id: self._paged(r, _find(self.modules, id)["_items"]),
            f"{course}/modules/:context_module_id/date_details": lambda r, id: self._dates(r, _find(self.modules, id)),
            f"{course}/pages": self._pages,
            f"{course}/pages/:url_or_id/date_details": lambda r, url: self._dates(r, _find(self.pages, url, "url")),
            f"{course}/assignments": self._assignments,
            f"{course}/assignments/:assignment_id/date_details": lambda r, id: self._dates(
                r, _find(self.assignments, id)
            ),
            f"{course}/folders": lambda r: self._paged(r, self.folders),
            f"{course}/files": self._files,
            f"{course}/files/:attachment_id/date_details": self._file_dates,
            "announcements": self._announcements,
            "calendar_events": self._events,
        }

    def _is_in_scope(self, route):  # lib/token_scopes.rb: downloads have a scope too
        return self.scopes is None or f"url:GET|{route}" in self.scopes

    def _has_token(self, request):
        return request.headers.get("Authorization") in {
            f"Bearer {one}" for one in (self.access_token, OWN_TOKEN) if one
        }

    def _token(self, request):  # doc/api/oauth_endpoints.md
        if (request.get("client_id"), request.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return Reply({"error": "invalid_client"}, 401)
        granted = {"token_type": "Bearer", "expires_in": 3600}
        grant = (request.get("grant_type"), request.get("code") or request.get("refresh_token"))
        if grant == ("authorization_code", CODE) and request.get("redirect_uri") == self._redirect_uri:
            self.refresh_token = granted["refresh_token"] = REFRESH_TOKEN
        elif grant != ("refresh_token", self.refresh_token):
            return Reply({"error": "invalid_grant"}, 400)
        self.access_token = f"7~access-token-{next(self._ids)}"  # the one before it stops working
        return Reply(granted | {"access_token": self.access_token})

    def _paged(self, request, records, around=lambda shown: shown):  # doc/api/pagination.md: there may be no "last"
        size, page = min(int(request.get("per_page", 10)), self.most_per_page), int(request.get("page", 1))
        following = f"{self.origin}{request.path}?{urlencode(request.params | {'page': page + 1}, doseq=True)}"
        headers = {"link": f'<{following}>; rel="next"'} if page * size < len(records) else {}
        return Reply(around(list(map(_listed, records[(page - 1) * size : page * size]))), headers=headers)

    def _includes(self, request, name):  # doc/api/developer_keys.md
        return self.allows_includes and name in request.params.get("include[]", ())

    def _course(self, request):
        syllabus = {"syllabus_body": self.course["_syllabus_body"]} if self._includes(request, "syllabus_body") else {}
        return Reply(_listed(self.course) | syllabus)

    def _sections(self, request):
        is_counted = self._includes(request, "total_students")
        return self._paged(
            request, [s | ({"total_students": s["_students"]} if is_counted else {}) for s in self.sections]
        )

    def _tabs(self, request):  # lib/api/v1/tab.rb
        return Reply([{"id": tab} | ({"hidden": True} if tab in self.hidden_tabs else {}) for tab in TABS])

    def _modules(self, request):
        def inlined(module):
            is_small = len(module["_items"]) <= self.most_per_page
            return {"items": module["_items"]} if is_small and self._includes(request, "items") else {}

        return self._paged(request, [module | inlined(module) for module in self.modules])

    def _pages(self, request):
        def text(page):
            blocks = {"block_editor_attributes": {"blocks": page["_body"]}}
            return blocks if isinstance(page["_body"], dict) else {"body": page["_body"]}

        return self._paged(request, [p | (text(p) if self._includes(request, "body") else {}) for p in self.pages])

    def _assignments(self, request):  # assignments_api_controller.rb: by default a teacher gets the latest due date
        def shown(work):
            overrides = self._all_overrides(work)
            dates = [one["due_at"] for one in (work, *overrides) if one.get("due_at")]
            due = work["due_at"] if request.get("override_assignment_dates") == "false" else max(dates, default=None)
            return work | {"due_at": due, "has_overrides": bool(overrides)} | self._audience(work)

        return self._paged(request, list(map(shown, self.assignments)))

    def _modules_of(self, record):
        return [module for module in self.modules if any(record is one for one in module["_contents"])]

    def _all_overrides(self, record):  # lib/dates_overridable.rb
        inherited = [one | {"context_module_id": m["id"]} for m in self._modules_of(record) for one in m["_overrides"]]
        return record["_overrides"] + inherited

    def _audience(self, record):
        """lib/dates_overridable.rb: `visible_to_everyone` ignores publication, dates and unassignments."""
        modules = self._modules_of(record)
        has_open_module = not modules or any(not module["_overrides"] for module in modules)
        is_for_everyone_else = any("course_id" in override for override in record["_overrides"])
        visible = is_for_everyone_else or (not record["_only"] and has_open_module)
        return {"only_visible_to_overrides": record["_only"], "visible_to_everyone": visible}

    def _dates(self, request, record):  # learning_object_dates_controller.rb
        details = {name: record[name] for name in NO_DATES if name in record} | record.get("_dates", {})
        details |= self._audience(record) if "_items" not in record else {}
        overrides = [{"unassign_item": False} | override for override in self._all_overrides(record)]
        return self._paged(request, overrides, lambda shown: details | {"overrides": shown})

    def _file_dates(self, request, id):
        if not self.differentiated_files:
            return Reply({"error": "This API does not support files."}, 400)
        return self._dates(request, _find(self.files, id))

    def _files(self, request):
        def shown(file):
            verifier = f"&verifier=uuid{file['id']}" if self.uses_verifiers else ""
            url = f"{self.origin}/files/{file['id']}/download?download_frd=1{verifier}"
            return {"url": url, "size": len(file["_text"].encode())} | file

        return self._paged(request, list(map(shown, self.files)))

    def _download(self, request, id):
        """Users report a 401 for a verifier together with a token."""
        if (request.get("verifier") == f"uuid{id}") == self._has_token(request):
            return BAD_TOKEN
        if self._has_token(request) and not self._is_in_scope("/files/:file_id/download"):
            return NO_SCOPE
        return redirect(self.store.address_of(_find(self.files, id)["_text"].encode()))

    def _announcements(self, request):  # announcements_api_controller.rb
        if request.get("context_codes[]") != f"course_{COURSE}":
            return Reply({"message": "Missing context_codes"}, 400)
        # Without both dates, Canvas gives four weeks, in which none of these falls.
        start, end = request.get("start_date", "9"), request.get("end_date", "0")
        posts = [p for p in self.announcements if start <= (p["delayed_post_at"] or p["posted_at"] or CHANGED) <= end]
        if request.get("active_only") == "true":
            now = datetime.now(UTC).isoformat()
            posts = [post for post in posts if post["_is_posted"] and (post["delayed_post_at"] or "") < now]
        return self._paged(request, posts)

    def _events(self, request):  # calendar_events_api_controller.rb: by default, today's personal ones
        is_asked = request.get("context_codes[]") == f"course_{COURSE}" and request.get("all_events") == "true"
        return self._paged(request, self.events if is_asked else [])


def _listed(record):
    return {name: value for name, value in record.items() if not name.startswith("_")}


def _find(records, value, key="id"):
    return next(record for record in records if str(record[key]) == str(value))
