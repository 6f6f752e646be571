"""How the time and memory of reading a PDF grow with its length: python -m tests.benchmarks.pdf_scaling

Exits with 1 if ten times the pages take more than 12 times as long, or more than 1.5 GB.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from ragcore import SourceFile
from ragcore.ingest.reading import IsolatedReader
from ragcore.values.documents import MEGABYTE

MOST_RATIO = 12
MOST_BYTES = 1_500_000_000
WORDS = (
    "the of and to in a is that for with each cell energy membrane protein reaction gradient students measure "
    "enzyme structure because between transport concentration experiment results shows during which molecules"
)


def make_textbook(path, pages):
    """Each page has a running header, a number, a heading, about 450 words, and a list or a table."""
    chance, styles, words = random.Random(0), getSampleStyleSheet(), WORDS.split()

    def phrase(length):
        return " ".join(chance.choices(words, k=length)).capitalize()

    def margins(canvas, _):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 810, "Cell Biology, second edition")
        canvas.drawString(290, 30, str(canvas.getPageNumber()))

    story = []
    for page in range(1, pages + 1):
        story.append(Paragraph(f"{page}. {phrase(4)}", styles["Heading2"]))
        story += [Paragraph(" ".join(f"{phrase(18)}." for _ in range(5)), styles["BodyText"]) for _ in range(5)]
        if page % 2:
            story += [Paragraph(phrase(9), styles["Bullet"], bulletText="•") for _ in range(5)]
        else:
            cells = [["Trial", "Condition", "Rate"], *([row, phrase(3), chance.randrange(99)] for row in range(1, 7))]
            story.append(Table(cells, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")] if page % 4 else []))
        story.append(PageBreak())
    SimpleDocTemplate(str(path)).build(story, onFirstPage=margins, onLaterPages=margins)


def seconds_to_read(reader, path, pages):
    start = time.perf_counter()
    document = reader.read(SourceFile(path, path.name))
    seconds = time.perf_counter() - start
    headings = [block.locator.page for block in document.blocks if block.level]
    if headings != list(range(1, pages + 1)) or document.text.count("second edition") != 1:
        sys.exit(f"{path.name} was misread")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100, help="of the shorter file")
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    times = []
    with tempfile.TemporaryDirectory() as folder, IsolatedReader() as reader:
        files = {pages: Path(folder, f"{pages}.pdf") for pages in (2, options.pages, 10 * options.pages)}
        for pages, path in files.items():
            make_textbook(path, pages)
        seconds_to_read(reader, files.pop(2), 2)  # starting the child would flatter the ratio
        for pages, path in files.items():
            times.append(min(seconds_to_read(reader, path, pages) for _ in range(options.runs)))
            print(f"{pages:,} pages: {times[-1]:.2f} s")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    ratio = times[1] / times[0]
    print(f"ratio: {ratio:.1f} (at most {MOST_RATIO})")
    print(f"peak memory of the reading process: {peak / MEGABYTE:.0f} MB (within 1.5 GB)")
    return int(ratio > MOST_RATIO or peak > MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
