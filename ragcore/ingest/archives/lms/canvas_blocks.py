"""The text of a page from Canvas's block editor, which an export and the API give in the same JSON."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any


def canvas_blocks_html(blocks: Any) -> str:
    """Raises ValueError if they have another shape."""
    try:
        return "\n".join(_as_html(json.loads(blocks) if isinstance(blocks, str) else dict(blocks), "ROOT"))
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("These are not the block editor's blocks.") from error


def _as_html(nodes: dict[str, Any], identifier: str) -> Iterator[str]:
    """The editor keeps a tree of blocks by id. Each is taken out as it is read, so none is read twice."""
    node = nodes.pop(identifier)
    if node.get("hidden"):
        return
    texts = {name: value for name, value in (node.get("props") or {}).items() if isinstance(value, str)}
    tag = level if re.fullmatch("h[1-6]", level := texts.get("level", "")) else "div"
    yield from (f"<{tag}>{texts[name]}</{tag}>" for name in ("title", "text", "content") if name in texts)
    yield from (f'<embed src="{html.escape(texts[name])}">' for name in ("href", "src") if name in texts)
    for child in [*(node.get("nodes") or ()), *(node.get("linkedNodes") or {}).values()]:
        yield from _as_html(nodes, child)
