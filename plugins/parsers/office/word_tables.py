"""Mends the Word tables that converters make from PDF, where each line of a tall row is a row of its own."""

from plugins.parsers.package import Element, attribute


def join_unruled_rows(grid: list[list[str]], rows: list[Element]) -> None:
    """Moves the text of rows with no rule between them into the first, and leaves the others empty."""
    bands: list[list[list[str]]] = []
    for texts, row in zip(grid, rows, strict=True):
        cells = row.findall("tc")
        unruled = all(attribute(cell, "tcPr/tcBorders/top") == "nil" for cell in cells)
        if bands and cells and unruled and len(texts) == len(bands[-1][0]):
            bands[-1].append(texts)
        else:
            bands.append([texts])
    # A row has one label. Only a converter sets it halfway down; in other tables it heads a group of true rows.
    labelled = [band for band in bands if len(band) > 1 and len({texts[0] for texts in band} - {""}) == 1]
    if all(band[0][0] for band in labelled):
        return
    for band in labelled:
        joined = [" ".join(filter(None, column)) for column in zip(*band, strict=True)]
        joined[0] = next(texts[0] for texts in band if texts[0])
        for texts in band:
            texts.clear()
        band[0] += joined
