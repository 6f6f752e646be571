"""Makes small files of each format. Each sample holds the same schedule."""

import csv
import io
import json
import zipfile

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

SCHEDULE = [["Week", "Topic", "Due"], *([str(week), f"Topic {week}", f"Lab {week}"] for week in range(1, 41))]
TITLE_AND_CONTENT, BLANK = 1, 6


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def word_from_xml(body):
    document = docx.Document()
    for element in list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{body}</w:body>")):
        document.element.body.sectPr.addprevious(element)
    return saved(document)


def fill(table, grid):
    for row, texts in zip(table.rows, grid, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def add_slide(deck, title=None, body=""):
    slide = deck.slides.add_slide(deck.slide_layouts[BLANK if title is None else TITLE_AND_CONTENT])
    if title is not None:
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return slide


def add_slide_table(slide, grid):
    return fill(slide.shapes.add_table(len(grid), len(grid[0]), 0, 0, 5_000_000, 1_000_000).table, grid)


def workbook(grid):
    book = openpyxl.Workbook()
    book.active.title = "Plan"
    for row in grid:
        book.active.append(row)
    return book


def delimited(grid, separator=",", **options):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **options).writerows(grid)
    return file.getvalue()


def cell(kind, source, **metadata):
    return {"cell_type": kind, "metadata": metadata, "source": source.splitlines(keepends=True)}


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def epub(*chapters, extra=()):
    """The chapters are stored in the reverse of their reading order."""
    numbers = range(len(chapters))
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    page = (
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><link href="book.css"/></head><body>{}</body></html>'
    )
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>',
        "b/book.opf": f"<package><metadata><title>Reader</title></metadata><manifest>{items}</manifest>"
        f"<spine>{spine}</spine></package>",
    }
    return zipped(parts | {f"b/part {n}.xhtml": page.format(chapters[n]) for n in reversed(numbers)} | dict(extra))


def opendocument(kind, body, styles="", **parts):
    """`kind` is text, presentation or spreadsheet. The reader ignores namespaces, so none are written."""
    content = f"<document><automatic-styles>{styles}</automatic-styles><body><{kind}>{body}</{kind}></body></document>"
    return zipped({"META-INF/manifest.xml": "<manifest/>", "content.xml": content} | parts)


def opendocument_table(grid):
    cells = ("".join(f"<table-cell><p>{text}</p></table-cell>" for text in row) for row in grid)
    return f'<table name="Plan">{"".join(f"<table-row>{row}</table-row>" for row in cells)}</table>'


def rtf(body, header=r"\ansi"):
    escaped = "".join(sign if sign.isascii() else rf"\u{ord(sign)}?" for sign in body)
    return rf"{{\rtf1{header} {escaped}}}".encode()


def schedules(grid=SCHEDULE):
    """The table in every format that has tables, by file name."""
    document, deck = docx.Document(), pptx.Presentation()
    fill(document.add_table(len(grid), len(grid[0])), grid)
    add_slide_table(add_slide(deck), grid)
    html = "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in grid) + "</table>"
    markdown = "\n".join(f"| {' | '.join(row)} |" for row in [grid[0], ["---"] * len(grid[0]), *grid[1:]])
    tabular = "\\\\\n".join(" & ".join(row) for row in grid)
    texts = {
        "plan.csv": delimited(grid),
        "plan.html": f"<!doctype html><body>{html}",
        "plan.ipynb": notebook(cell("markdown", markdown)),
        "plan.md": markdown,
        "plan.tex": f"\\documentclass{{article}}\\begin{{document}}\\begin{{tabular}}{{lll}}{tabular}"
        "\\end{tabular}\\end{document}",
        "plan.txt": "\n".join("".join(text.ljust(14) for text in row) for row in grid),
    }
    packages = {"plan.docx": saved(document), "plan.pptx": saved(deck), "plan.xlsx": saved(workbook(grid))}
    table = opendocument_table(grid)
    packages |= {
        "plan.odt": opendocument("text", table),
        "plan.ods": opendocument("spreadsheet", table),
        "plan.odp": opendocument("presentation", f"<page><frame>{table}</frame></page>"),
        "plan.rtf": rtf("".join(r"\trowd\intbl " + r"\cell ".join(row) + r"\cell\row" for row in grid)),
    }
    return {name: text.encode() for name, text in texts.items()} | packages | {"plan.epub": epub(html)}
