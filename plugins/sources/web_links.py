"""Which addresses a page leads to, and which of those belong to the site."""

import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin, urlsplit

from ragcore import ParseError, decode_text

_NO_TEXT = re.compile(r"(image|audio|video|font)/|.*(css|javascript|zip|x-tar)$")
_SORTED_LISTING = re.compile(r"C=[NMSD][;&]O=[AD]")  # Apache's
# What a visitor cannot click on, such as the link to next week's solutions.
_UNSEEN = '[hidden], [style*="display:none" i], [style*="display: none" i]'


def normal_url(link: str, base: str = "") -> str:
    """One spelling for each address, with no fragment. Empty if it is none."""
    try:
        parts = urlsplit(urljoin(base, link.strip()))
    except ValueError:
        return ""
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    path, query = (quote(part, safe="/%:@!$&'()*+,;=?~") for part in (parts.path or "/", parts.query))
    return parts._replace(netloc=host, path=path.replace("%7E", "~"), query=query, fragment="").geturl()


@dataclass(frozen=True)
class Scope:
    folder: str  # an address that ends with a slash

    @classmethod
    def of(cls, address: str) -> "Scope":
        """The folder of a page such as /cs101/index.html, or what /cs101 names."""
        parts = urlsplit(address)
        above, _, last = parts.path.rpartition("/")
        path = above if re.search(r"\.[a-z]{2,5}$", last, re.IGNORECASE) else parts.path.rstrip("/")
        return cls(f"{parts.scheme}://{parts.netloc}{path}/")

    def __contains__(self, url: str) -> bool:
        is_below = f"{url.partition('?')[0]}/".startswith(self.folder)
        return is_below and ".." not in re.split(r"[/\\]", self.path_of(url))

    def path_of(self, url: str) -> str:
        return unquote(url.partition("?")[0][len(self.folder) :])


def links_in(page: bytes, url: str) -> tuple[list[str], str]:
    """Its links to what may hold text, and what it tells robots."""
    from selectolax.lexbor import LexborHTMLParser

    text = ""
    with suppress(ParseError):
        text = decode_text(page)[0]
    tree = LexborHTMLParser(text)
    directives = " ".join(meta.attributes.get("content") or "" for meta in tree.css('meta[name="robots" i]'))
    base = next((normal_url(node.attributes["href"] or "", url) for node in tree.css("base[href]")), url)
    targets = [
        re.split(r"(?i)url\s*=", meta.attributes.get("content") or "")[-1].strip("'\" ")
        for meta in tree.css('meta[http-equiv="refresh" i][content*="url" i]')
    ]
    for node in tree.css(f":is(a[href], area[href], frame[src], iframe[src]):not({_UNSEEN}, :is({_UNSEEN}) *)"):
        targets.append(node.attributes.get("href") or node.attributes.get("src") or "")
    links = dict.fromkeys(normal_url(target, base) for target in targets)
    return [link for link in links if link.startswith("http") and _may_hold_text(link)], directives


def _may_hold_text(url: str) -> bool:
    parts = urlsplit(url)
    return not (_NO_TEXT.match(mimetypes.guess_type(parts.path)[0] or "") or _SORTED_LISTING.match(parts.query))
