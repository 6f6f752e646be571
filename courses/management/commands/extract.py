import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from courses.components import limits, reader_for
from courses.management import base
from courses.models import Course
from courses.services.materials.file_listing import Gatherer
from courses.services.materials.materials import clean_name
from ragcore import ParseError, SourceFile
from ragcore.ingest.archives import Entry, Skipped
from ragcore.ingest.reading import IsolatedReader


class Command(base.Command):
    help = "Prints the text that would be indexed; for an archive or folder, that of each material in it."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--language", metavar="CODE", default="", help="Helps with scans and old encodings.")
        parser.add_argument("--notes", action="store_true", help="Include speaker notes.")

    def handle(self, *args: Any, **options: Any) -> None:
        path, language = options["file"], options["language"]
        if not path.exists():
            raise CommandError(f"There is no file called '{path}'.")
        succeeded = []
        with reader_for(Course(language=language)) as reader, tempfile.TemporaryDirectory() as scratch:
            for item in Gatherer(reader, Path(scratch), language).gather(path):
                if isinstance(item, Skipped):
                    self.warn(f"{clean_name(item.name)}: {item.reason}")
                    succeeded.append(not item.failed)
                elif isinstance(item, Entry):
                    source = SourceFile(item.path, item.name, language, options["notes"], limits(), settings.TIME_ZONE)
                    succeeded.append(self._print(item, source, reader, titled=item.path != path.resolve()))
        if not all(succeeded):
            raise SystemExit(1)

    def _print(self, entry: Entry, source: SourceFile, reader: IsolatedReader, titled: bool) -> bool:
        name = clean_name(entry.name)
        try:
            document = reader.read(source)
        except ParseError as error:
            self.warn(f"{name}: {error}")
            return False
        times = (("before", entry.release_at), ("after", entry.withdraw_at))
        reasons = [entry.reason, *(f"Not shown {word} {time:%Y-%m-%d %H:%M %Z}." for word, time in times if time)]
        withheld = f" (withheld: {' '.join(reasons).strip()})" if any(reasons) else ""
        self.stdout.write(f"==> {name}{withheld} <==\n{document.text}\n\n" if titled else document.text)
        left_out = (f"Left out: {part}" for part in document.withheld)
        for note in filter(None, [entry.warning, *document.warnings, *left_out]):
            self.warn(f"{name}: {note}")
        return True
