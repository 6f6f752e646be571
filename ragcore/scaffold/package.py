"""The files of a new plugin package."""

import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from ragcore.errors import InvalidInput
from ragcore.extension.component import Kind
from ragcore.extension.hookspecs import API_VERSION, PROJECT
from ragcore.extension.registry import BASES, NAME, NAME_RULE, Registry

_HERE = files(__package__)


@dataclass(frozen=True)
class NewPlugin:
    name: str
    kind: Kind

    @classmethod
    def checked(cls, name: str, kind: str, installed: Registry) -> "NewPlugin":
        try:
            plugin = cls(name, Kind(kind.lower().replace("-", "_")))
        except ValueError:
            raise InvalidInput(f"There is no kind called '{kind}'. There are: {', '.join(Kind)}.") from None
        if not NAME.fullmatch(name):
            raise InvalidInput(f"'{name}' cannot name a plugin. Use {NAME_RULE}.")
        for entry in installed.components(plugin.kind):
            if entry.name == name and entry.package != plugin.package:
                raise InvalidInput(f"{entry.package} already has a {entry.kind} called '{name}'. Choose another name.")
        return plugin

    @property
    def _words(self) -> list[str]:
        return re.split(r"[-_]+", self.name.lower().replace("_", "-").removeprefix(f"{PROJECT}-").strip("-"))

    @property
    def package(self) -> str:
        """The prefix keeps it clear of every other package in the environment, ours included."""
        return "-".join([PROJECT, *self._words])

    @property
    def module(self) -> str:
        return self.package.replace("-", "_")

    @property
    def first_use(self) -> str:
        if self.kind is Kind.PARSER:
            return "askcourse extract FILE.faq"
        if self.kind is Kind.SOURCE:
            return f"askcourse source COURSE add {self.name} ADDRESS"
        return f"askcourse configure COURSE {self.kind}={self.name}"

    def files(self) -> dict[str, str]:
        base = BASES[self.kind].__name__
        stem = self.name.title().replace("-", "").replace("_", "")
        values = {"name": self.name, "kind": self.kind, "package": self.package, "module": self.module}
        values |= {"base": base, "component": stem + base, "first_use": self.first_use, "api": str(API_VERSION)}

        def filled(template: str) -> str:
            return Template((_HERE / f"{template}.tmpl").read_text("utf-8")).substitute(values)

        starter = (_HERE / "starters" / f"{self.kind}.py").read_text("utf-8")
        return {
            "pyproject.toml": filled("pyproject.toml"),
            "README.md": filled("README.md"),
            f"src/{self.module}/__init__.py": filled("__init__.py"),
            f"src/{self.module}/{self.kind}.py": starter.replace("Starter", stem).replace(
                '"starter"', f'"{self.name}"'
            ),
            f"tests/test_{self.module}.py": filled("test_parser.py" if self.kind is Kind.PARSER else "test.py"),
        }

    def write(self, folder: Path) -> None:
        """The folder must be new, or empty but for dot-files such as .git."""
        try:
            if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
                raise InvalidInput(f"The folder {folder} is not empty. Name a new one with --to.")
            for name, text in self.files().items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, "utf-8")
        except OSError as error:
            raise InvalidInput(f"The folder {folder} cannot be written ({error.strerror}).") from error
