"""Takes the pages, files, announcements and assignments out of an IMS Common Cartridge."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from ragcore.errors import ParseError
from ragcore.ingest.archives.access import OPEN, Access, most_open, withheld
from ragcore.ingest.archives.collector import DISCUSSION, LINK, NO_TEXT, QUIZ, Collector, Place
from ragcore.ingest.archives.lms import canvas
from ragcore.ingest.archives.lms.canvas_coursework import announcement, assignment_access, deadline_of, due_date
from ragcore.ingest.archives.lms.canvas_links import links_in, restrict_to_links
from ragcore.ingest.archives.lms.canvas_pages import block_editor_page, html_page
from ragcore.ingest.archives.lms.manifest import Material, Resource, apply_outline, locate, read_resources
from ragcore.ingest.archives.lms.markup import (
    Element,
    fields_of,
    has_text,
    plain_to_html,
    read_xml,
    text_of,
    title_of,
)
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.names import name_from_title, week_in
from ragcore.ingest.archives.skipping import skip_reason

_MANIFEST = "imsmanifest.xml"
_SYLLABUS = f"{canvas.SETTINGS_FOLDER}syllabus.html"
_NEVER_TAKEN = {"qti": QUIZ, "assessment": QUIZ, "question": QUIZ, "imsdt": DISCUSSION, "imswl": LINK, "lti": LINK}
_QUIZ_FILE = re.compile(
    r"(^|/)(non_cc_assessments/|assessment_(qti|meta)\.xml$)|\.qti$|^web_resources/assessment_questions/"
)
_MACHINERY = (".js", ".json", ".xml", ".xsd", ".dtd")
_GENERATED_FOLDER = re.compile(r"[a-zA-Z]?_?(?=[a-fA-F-]*\d)[0-9a-fA-F-]{8,}(_\w+)?/")
_FOREIGN_SYSTEMS = ("blackboard.com", "desire2learn.com")
_ATTACHMENT_DEPTH = 10
_ASSIGN_TO = (
    "Canvas does not export them, so a page, module or announcement that is for some students only is shown to all, "
    "and a section's own dates are unknown. Make such materials staff-only here, or connect Canvas as a source."
)


def collect_cartridge(members: Members, place: Place, collector: Collector) -> None:
    if _MANIFEST not in members:
        raise ParseError(f"The export has no {_MANIFEST}, so what it hides is unknown. Export the course again.")
    manifest = read_xml(members, _MANIFEST)
    is_foreign = any(system in namespace for system in _FOREIGN_SYSTEMS for namespace in manifest.nsmap.values())
    if is_foreign and "imscc" not in manifest.nsmap.get(None, ""):
        raise ParseError(
            "Blackboard's and Brightspace's own export formats are not supported. "
            "Export the course as a Common Cartridge and upload that."
        )
    place = place.in_export(manifest.get("identifier", ""), title_of(manifest, "metadata/lom/general/title/string"))
    resources = read_resources(manifest, members)
    listed = {name for resource in resources for name in resource.files}
    settings = canvas.CanvasSettings()
    doubt = withheld("The export's settings cannot be read, so it may be hidden.")
    with collector.attempt(place, canvas.SETTINGS_FOLDER.rstrip("/")):
        settings.load(members, listed)
        doubt = OPEN
    for titles in apply_outline(manifest, resources, settings):
        collector.skip(place, _name_from_titles(titles), "The export has only its title, as for an outside tool.")
    _Cartridge(members, resources, settings, place.inside(access=doubt), collector).collect()
    if any(name.startswith(canvas.SETTINGS_FOLDER) for name in members):
        collector.skip(place, canvas.SETTINGS_FOLDER, "Settings, rubrics and calendar events are not imported.")
        collector.skip(place, "“Assign to” settings", _ASSIGN_TO)
    for name in sorted(set(members) - listed - {_MANIFEST}):
        if name == _SYLLABUS or not name.startswith(canvas.SETTINGS_FOLDER):
            reason = QUIZ if _QUIZ_FILE.search(name) else skip_reason(name)
            collector.skip(place, name, reason or "The export's manifest does not list it.")
    collector.note_whole_course(place)


class _Cartridge:
    def __init__(
        self,
        members: Members,
        resources: list[Resource],
        settings: canvas.CanvasSettings,
        place: Place,
        collector: Collector,
    ) -> None:
        self._members = members
        self._resources = resources
        self._settings = settings
        self._place = place
        self._collector = collector
        self._by_identifier = {resource.identifier: resource for resource in resources}
        self._owners: dict[str, list[Resource]] = defaultdict(list)
        for resource in resources:
            for dependency in resource.dependencies:
                self._owners[dependency].append(resource)

    def collect(self) -> None:
        materials: list[Material] = []
        # Attachments come last, as they take their access from what they are attached to.
        for resource in sorted(self._resources, key=self._attachment_depth):
            found: list[Material] = []
            with self._collector.attempt(self._place, self._label(resource)):
                inherited, resource.access = resource.access, withheld("What it belongs to cannot be read.")
                found = self._materials_of(resource, inherited)
                resource.access = found[0].access if found else withheld("What it belongs to is not imported.")
            materials += found
        materials = _merge_repeats(materials)
        restrict_to_links(materials, self._settings)
        for material in materials:
            self._add(material)

    def _is_attachment(self, resource: Resource) -> bool:
        return not resource.in_outline and resource.identifier in self._owners

    def _attachment_depth(self, resource: Resource) -> int:
        level, depth = [resource], 0
        while depth < _ATTACHMENT_DEPTH and (attached := {r.identifier for r in level if self._is_attachment(r)}):
            level, depth = [owner for identifier in attached for owner in self._owners[identifier]], depth + 1
        return depth

    def _label(self, resource: Resource) -> str:
        if resource.title:
            return _name_from_titles((*resource.headings, resource.title))
        return resource.files[0] if resource.files else name_from_title(resource.identifier)

    def _materials_of(self, resource: Resource, access: Access) -> list[Material]:
        if resource.fallback_for in self._by_identifier and resource.fallback_for != resource.identifier:
            return []
        if reason := _never_taken(resource):
            resource.title = resource.title or self._own_title(resource)
            return self._topic_or_quiz(resource, access, reason)
        if self._is_attachment(resource):
            owners = [owner for owner in self._owners[resource.identifier] if not _never_taken(owner)]
            if not owners:
                return [] if resource.type != "webcontent" else self._skip(resource, "Part of a quiz or discussion.")
            access &= most_open([owner.access for owner in owners])
            resource.headings = owners[0].headings
        if _SYLLABUS in resource.files:
            if _SYLLABUS not in self._members:
                return self._skip(resource, "The export has no syllabus text.")
            return self._file(resource, _SYLLABUS, access & self._settings.syllabus_access, "Syllabus")
        has_settings = any(name.endswith("/assignment_settings.xml") for name in resource.files)
        if has_settings or resource.type.startswith("assignment_"):
            return self._assignment(resource, access)
        is_used = resource.in_outline or self._is_attachment(resource) or resource.use in ("syllabus", "assignment")
        if resource.type == "webcontent" or (resource.type.startswith("associatedcontent") and is_used):
            return self._web_content(resource, access)
        if all(name.startswith(canvas.SETTINGS_FOLDER) for name in resource.files):
            return []
        return self._skip(resource, "A kind of item that is not imported.")

    def _topic_or_quiz(self, resource: Resource, access: Access, reason: str) -> list[Material]:
        """Canvas keeps their settings in a second resource, without which an announcement cannot be told apart."""
        attached = filter(None, map(self._by_identifier.get, resource.dependencies))
        names = [name for one in attached if one.type.startswith("associatedcontent") for name in one.files[:1]]
        roots = (read_xml(self._members, name) for name in names if name.endswith(".xml") and name in self._members)
        settings = next((root for root in roots if root.tag in ("topicMeta", "quiz")), None)
        if settings is not None and text_of(settings, "type") == "announcement" and resource.files:
            return [announcement(resource, read_xml(self._members, resource.files[0]), settings, access)]
        self._skip(resource, reason)
        return [] if settings is None else deadline_of(resource, settings, access)

    def _own_title(self, resource: Resource) -> str:
        """For the report, where the file's generated name would tell staff nothing."""
        for name in resource.files[:1]:
            with suppress(ParseError):
                root = read_xml(self._members, name)
                return title_of(root) or next((quiz.get("title", "") for quiz in root.iter("assessment")), "")
        return ""

    def _skip(self, resource: Resource, reason: str) -> list[Material]:
        self._collector.skip(self._place, self._label(resource), reason)
        return []

    def _web_content(self, resource: Resource, access: Access) -> list[Material]:
        if not resource.files:
            return self._skip(resource, LINK)
        materials = []
        for name in resource.files:
            is_main = name == resource.files[0]
            if _QUIZ_FILE.search(name):
                self._collector.skip(self._place, name, QUIZ)
            elif name.lower().endswith(_MACHINERY) and not (is_main and resource.type == "webcontent"):
                self._collector.skip(self._place, name, "A script or settings file that belongs to a page.")
            else:
                materials += self._file(resource, name, access, resource.title if is_main else "")
        return materials

    def _file(self, resource: Resource, member: str, access: Access, title: str) -> list[Material]:
        name = member
        if generated := _GENERATED_FOLDER.match(member):  # it would differ in the next export
            name = "/".join([*map(name_from_title, resource.headings[-1:]), member[generated.end() :]])
        material = Material(name, resource, access & self._settings.folder_access(member), title, member)
        is_page = member.startswith(canvas.PAGES_FOLDER)
        if member in self._members and (is_page or member.lower().endswith((".html", ".htm"))):
            has_blocks = is_page and member.endswith(".json")
            page = (block_editor_page if has_blocks else html_page)(self._members.extract(member))
            if has_blocks:
                material.body = page.markup
            elif not has_text(re.sub(r"(?is)<title>[^<]*</title>", "", page.markup)):
                material.body = ""  # skipped in the end, though its restrictions reach the files that it shows
            material.access &= page.access
            material.links = links_in(page.markup)
            if is_page:
                material.title = page.title or title
                material.name = name.removesuffix(".json").removesuffix(".html") + ".html"
                material.is_front_page = page.fields.get("front_page", "").lower() == "true"
        return [material]

    def _assignment(self, resource: Resource, access: Access) -> list[Material]:
        descriptor = next((name for name in resource.files if name.endswith(".xml")), "assignment.xml")
        root = read_xml(self._members, descriptor)
        settings = next(root.iterfind("extensions/assignment"), root)
        fields = fields_of(settings)
        title = title_of(root) or resource.title
        resource.title = title
        if fields.get("quiz_identifierref") or "online_quiz" in fields.get("submission_types", ""):
            return self._skip(resource, QUIZ)
        access &= assignment_access(settings)
        name = f"assignments/{name_from_title(title)}"
        body = due_date(title, settings) + self._description(root, resource)
        links = links_in(body)
        materials = [Material(f"{name}.html", resource, access, title, body=body, links=links)]
        roles = {
            locate(posixpath.dirname(descriptor), file.get("href", ""), self._members): file.get("role")
            for file in root.iterfind("attachments/attachment")
        }
        for member in resource.files:
            if member in roles or not member.endswith((".xml", ".html")):
                for_students = roles.get(member, "Learner" if not roles else "") in ("Learner", "All")
                own = access if for_students else access & withheld("The attachment is not marked for students.")
                materials.append(Material(f"{name}/{posixpath.basename(member)}", resource, own, path=member))
        return materials

    def _description(self, root: Element, resource: Resource) -> str:
        if (text := root.find("text")) is not None:  # version 1.3; its instructor_text is left out
            body = text_of(root, "text")
            return plain_to_html(body) if text.get("texttype") == "text/plain" else body
        page = next((name for name in resource.files if name.endswith(".html")), None)
        markup = self._members.extract(page).read_text("utf-8", "replace") if page else ""
        return re.sub(r"(?is)\A.*?<body[^<>]*>|</body>\s*</html>\s*\Z", "", markup)

    def _add(self, material: Material) -> None:
        headings = material.resource.headings
        module = headings[0] if headings else ""
        place = self._place.inside(access=material.access, module=module, week=week_in(*reversed(headings)))
        place = replace(place.in_item(material.resource.identifier), issued_at=material.issued_at)
        if material.body is None:
            self._collector.add_member(place, material.name, self._members, material.path, material.title)
        elif has_text(material.body):
            self._collector.add_page(place, material.name, material.title, material.body)
        else:
            self._collector.skip(place, material.name, NO_TEXT)


def _name_from_titles(titles: tuple[str, ...]) -> str:
    return "/".join(map(name_from_title, titles[-2:])) or "Untitled"


def _never_taken(resource: Resource) -> str | None:
    return next((reason for word, reason in _NEVER_TAKEN.items() if word in resource.type), None)


def _merge_repeats(materials: list[Material]) -> list[Material]:
    """A file that several resources list is taken once, with the restrictions of them all."""
    merged: dict[str | int, Material] = {}
    for position, material in enumerate(materials):
        merged.setdefault(material.path or position, material).access &= material.access
    return list(merged.values())
