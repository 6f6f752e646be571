"""Makes archives and course exports, as small as each test allows."""

import hashlib
import io
import tarfile
import warnings
import zipfile
from xml.sax.saxutils import escape


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """`files` is a mapping or pairs. A name in bytes is written as it is, without the UTF-8 flag."""
    buffer, raw_names = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in files.items() if isinstance(files, dict) else files:
            if isinstance(name, bytes):
                stand_in = f"{len(raw_names)}".ljust(len(name), "@")
                raw_names[stand_in.encode()], name = name, stand_in
            archive.writestr(zipfile.ZipInfo(name) if isinstance(name, str) else name, content, compression)
    data = buffer.getvalue()
    for stand_in, name in raw_names.items():
        data = data.replace(stand_in, name)
    return data


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode, format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def fields(**values):
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items())


def resource(identifier, *files, kind="webcontent", inner="", attributes=""):
    listed = "".join(f'<file href="{name}"/>' for name in files)
    return f'<resource identifier="{identifier}" type="{kind}" {attributes}>{inner}{listed}</resource>'


def item(title, *children, ref="", attributes=""):
    link = f'identifierref="{ref}"' if ref else ""
    return f"<item {link} {attributes}>{fields(title=title)}{''.join(children)}</item>"


def cartridge(resources, files, *outline):
    manifest = (
        '<manifest xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"><organizations><organization>'
        f"<item>{''.join(outline)}</item></organization></organizations>"
        f"<resources>{''.join(resources)}</resources></manifest>"
    )
    return {"imsmanifest.xml": manifest, **files}


def canvas_coursework(items, files=None):
    """Each item is "topic" or "quiz", its own XML, and that of the settings which Canvas keeps beside it."""
    files = dict(files or {})
    resources = [resource(f"file{number}", name) for number, name in enumerate(files)]
    for number, (kind, own, settings) in enumerate(items):
        root, content_type = ("quiz", "imsqti_xmlv1p2") if kind == "quiz" else ("topicMeta", "imsdt_xmlv1p1")
        name, meta = f"i{number}.xml", f"m{number}/assessment_meta.xml" if kind == "quiz" else f"m{number}.xml"
        files |= {name: f"<{kind}>{own}</{kind}>", meta: f"<{root}>{settings}</{root}>"}
        resources += [
            resource(f"i{number}", name, kind=content_type, inner=f'<dependency identifierref="m{number}"/>'),
            resource(f"m{number}", meta, kind="associatedcontent/imscc_xmlv1p1/learning-application-resource"),
        ]
    return cartridge(resources, files)


def page(title, body="<p>Text</p>", **meta):
    tags = "".join(f'<meta name="{name}" content="{value}"/>' for name, value in meta.items())
    return f"<html><head><title>{title}</title>{tags}</head><body>{body}</body></html>"


class Moodle:
    def __init__(self, **course):
        self._course = course
        self._sections, self._activities, self._stored, self._files = [], [], [], {}

    def section(self, name="", inner="", **settings):
        """Returns its identifier, which is its number too. Activities go into the last section."""
        number = len(self._sections)
        folder = f"sections/section_{number}"
        self._sections.append(f"<section>{fields(sectionid=number, title=name, directory=folder)}</section>")
        values = {"number": number, "name": name or "$@NULL@$", "visible": 1} | settings
        self._files[f"{folder}/section.xml"] = f"<section>{fields(**values)}{inner}</section>"
        return number

    def activity(self, kind, name, module=None, inner="", **settings):
        """Returns its identifier, which is that of its context too."""
        number = len(self._activities) + 100
        folder = f"activities/{kind}_{number}"
        listing = fields(sectionid=len(self._sections) - 1, modulename=kind, title=name, directory=folder)
        self._activities.append(f"<activity>{listing}</activity>")
        self._files[f"{folder}/module.xml"] = f"<module>{fields(**{'visible': 1} | (module or {}))}</module>"
        self._files[f"{folder}/{kind}.xml"] = (
            f'<activity id="{number}" contextid="{number}"><{kind}>{fields(name=name, **settings)}{inner}</{kind}>'
            "</activity>"
        )
        return number

    def file(self, component, area, owner, name, content="Text", **settings):
        checksum = hashlib.sha1(as_bytes(content)).hexdigest()
        self._files[f"files/{checksum[:2]}/{checksum}"] = content
        place = fields(component=component, filearea=area, contextid=owner, itemid=owner, filepath="/", filename=name)
        self._stored.append(f"<file>{place}{fields(contenthash=checksum, **settings)}</file>")

    def files(self):
        sections, activities = "".join(self._sections), "".join(self._activities)
        return {
            "moodle_backup.xml": f"<moodle_backup><information><contents><activities>{activities}</activities>"
            f"<sections>{sections}</sections></contents></information></moodle_backup>",
            "course/course.xml": f"<course>{fields(**self._course)}</course>",
            "files.xml": f"<files>{''.join(self._stored)}</files>",
            **self._files,
        }
