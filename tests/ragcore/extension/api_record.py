"""Writes the record of the public API, docs/plugin-api.txt: python -m tests.ragcore.extension.api_record

Renew it after an addition. A line that goes or changes breaks plugins, and needs a new API_VERSION.
"""

import dataclasses
import enum
import functools
import inspect
import re
from pathlib import Path

import ragcore
from plugins import inference
from ragcore import testing
from ragcore.extension import hookspecs
from ragcore.index.corpus import Postings

RECORD = Path(__file__).parents[3] / "docs" / "plugin-api.txt"
HEADER = """The plugin API, name by name. What is not listed here may change in any release.
Written by `python -m tests.ragcore.extension.api_record`; plugins.md explains it.
"""
# Members of public classes that only the pipeline itself may rely on.
INTERNAL = {
    "Corpus": {
        "acronyms",
        "from_sources",
        "heading_terms",
        "kinds",
        "of",
        "places",
        "sources",
        "words",
        "words_by_initial",
    }
    | {"sentence_offsets", "sentence_similarities", "sentence_vectors"},
    "CourseView": {"matching"},
    "LocalModel": {"__init__", "check_unchanged", "checkpoint", "export_folder", "failure_note"},
    "Passage": {"followed_by", "from_stored", "layout"},
    "Postings": {"joined", "of"},
    "Route": {"at_least"},
}
INTERNAL_PARAMETERS = {"MemoryCourse.__init__": "registry"}


def hooks():
    return [name for name, value in vars(hookspecs).items() if hasattr(value, "askcourse_spec")]


def plain(text):
    """Without module paths, which differ between releases of Python and of libraries."""
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z]|ndarray)", "", text).replace("'", '"').replace("NoneType", "None")


def annotation(value):
    return value.strip("'") if isinstance(value, str) else inspect.formatannotation(value)


def default(value):
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    return "..." if dataclasses.is_dataclass(value) or (isinstance(value, dict) and value) else repr(value)


def function(name, value):
    signature = inspect.signature(value)
    kept = [p for p in signature.parameters.values() if p.name != INTERNAL_PARAMETERS.get(value.__qualname__)]
    text = str(signature.replace(parameters=kept))
    for parameter in kept:
        if parameter.default is not parameter.empty:
            text = text.replace(f"= {parameter.default!r}", f"= {default(parameter.default)}")
    return f"{'abstract ' if getattr(value, '__isabstractmethod__', False) else ''}def {name}{text}"


def is_written(function):
    """Not made by a dataclass or a named tuple."""
    return function.__code__.co_filename.endswith(".py")


def members(cls):
    if issubclass(cls, enum.Enum):
        yield from ((member.name, f"{member.name} = {member.value!r}") for member in cls)
    # A contract's bases are not public, so what it inherits is listed as its own.
    owners = cls.__mro__[-2::-1] if cls.__name__ in testing.__all__ else [cls]
    for owner in owners:
        fields = getattr(owner, "__dataclass_fields__", {})
        for name, kind in inspect.get_annotations(owner).items():
            made = name in fields and fields[name].default_factory is not dataclasses.MISSING
            has_default = name in vars(owner) and not inspect.isdatadescriptor(vars(owner)[name])
            value = (
                fields[name].default if name in fields else vars(owner)[name] if has_default else dataclasses.MISSING
            )
            shown = " = ..." if made else "" if value is dataclasses.MISSING else f" = {default(value)}"
            yield name, f"{name}: {annotation(kind)}{shown}"
        for name, value in vars(owner).items():
            if isinstance(value, property | functools.cached_property):
                getter = value.fget if isinstance(value, property) else value.func
                yield name, f"property {name}: {annotation(inspect.signature(getter).return_annotation)}"
            elif isinstance(value, classmethod):
                yield name, f"classmethod {function(name, value.__func__)}"
            elif (
                inspect.isfunction(value) and value.__module__.startswith(("ragcore", "plugins")) and is_written(value)
            ):
                yield name, function(name, value)


def described(name, value):
    if inspect.isfunction(value):
        return [function(name, value)]
    if not inspect.isclass(value):
        return [f"{name} = {value}" if isinstance(value, int) else f"{name}: {type(value).__name__}"]
    bases = [base.__name__ for base in value.__bases__ if base is not object and name not in testing.__all__]
    lines = [
        f"    {line}"
        for member, line in dict(members(value)).items()
        if member not in INTERNAL.get(name, ())
        and (member in ("__init__", "__len__") or not member.startswith(("_", "test_", "model_")))
    ]
    return [f"class {name}({', '.join(bases)})".removesuffix("()"), *lines]


def record():
    sections = {
        "ragcore": [(name, getattr(ragcore, name)) for name in ragcore.__all__],
        "Reached through Corpus.terms": [("Postings", Postings)],
        "plugins.inference": [(name, getattr(inference, name)) for name in inference.__all__],
        "Hooks": [(name, getattr(hookspecs, name)) for name in hooks()],
        "ragcore.testing": [(name, getattr(testing, name)) for name in testing.__all__],
    }
    lines = []
    for title, names in sections.items():
        lines += ["", f"# {title}", "", *(plain(line) for pair in names for line in described(*pair))]
    return HEADER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    RECORD.write_text(record(), "utf-8")
