"""Writes the tables of options in docs/configuration.md: python -m tests.ragcore.extension.option_tables"""

from pathlib import Path

from ragcore.config.configuration import DEFAULT_COMPONENTS
from ragcore.config.option_listing import option_lines
from ragcore.config.stage_options import StageOptions
from ragcore.extension.component import Kind
from tests.ragcore.extension.built_in import built_in

PAGE = Path(__file__).parents[3] / "docs" / "configuration.md"
MARK = "<!-- The rest of this page is written by `python -m tests.ragcore.extension.option_tables`. -->\n"


def options_by_prefix():
    entries = built_in()
    components = {f"{e.kind}.{e.name}": e.component.Options for kind in Kind for e in entries if e.kind is kind}
    return components | {group: type(options) for group, options in StageOptions()}


def table(prefix, model):
    rows = [
        (f"`{prefix}.{option.name}`", f"`{option.shown_default}`", option.values, option.description)
        for option in option_lines(model)
    ]
    cells = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    return ["| Setting | Default | Values | Meaning |", "|---|---|---|---|", *(f"| {row} |" for row in cells)]


def tables():
    models, lines = options_by_prefix(), ["", "## Components"]
    for kind in DEFAULT_COMPONENTS:
        names = [prefix.partition(".")[2] for prefix in models if prefix.startswith(f"{kind}.")]
        lines += ["", f"### {kind}", ""]
        lines += ["Built in: " + ", ".join(f"`{name}`" for name in names) + "."]
        if defaults := DEFAULT_COMPONENTS[kind]:
            lines[-1] += f" Default: `{kind}={','.join(defaults)}`."
        for name in names:
            if (model := models[f"{kind}.{name}"]).model_fields:
                lines += ["", *table(f"{kind}.{name}", model)]
    lines += ["", "## Stages"]
    for group in StageOptions.model_fields:
        lines += ["", f"### {group}", "", *table(group, models[group])]
    return "\n".join(lines) + "\n"


def page():
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + tables()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
