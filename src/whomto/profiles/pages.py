"""A web page, Markdown, text or PDF file as its title, headings, captions, links and blocks of text."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from html import escape
from itertools import accumulate, islice
from typing import Literal
from urllib.parse import urljoin

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding
from selectolax.lexbor import LexborHTMLParser, LexborNode

from whomto.errors import InputError

PageFormat = Literal["html", "md", "txt", "pdf"]

MAX_BYTES = 20_000_000
MAX_CHARACTERS = 2_000_000
MAX_MARKDOWN = 200_000  # Characters. Its parser is the slowest.
MAX_NESTING = 5_000
MAX_PDF_PAGES = 60

_HIDDEN = ["script", "style", "noscript", "template", "svg", "select", "button", "iframe", "textarea"]
_BLOCK = re.compile(
    r"h[1-6r]|p|div|li|[uod]l|dt|tr|table|section|article|aside|main|header|footer|nav|blockquote|pre|center"
    r"|fig(ure|caption)|summary|details|address|form"
)
_FURNITURE = re.compile(r"(^| )((site|page|main|top)[-_]*)?(nav|navbar|navigation|menu|footer|copyright|credits)( |$)")
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:br|hr|img|p|li|t[dhr]|d[dt]|meta|link|input|option|wbr)\b)[a-z](?![^<>]*/>)", re.I
)
_PDFIUM = threading.Lock()  # PDFium is not thread-safe.


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Block:
    """A paragraph, list item or table row. Line breaks are kept, and tabs separate cells."""

    text: str
    heading: str = ""
    """The nearest heading above it."""
    links: tuple[Link, ...] = ()
    level: int = 0
    """1 to 6 where the block is itself a heading."""
    furniture: bool = False
    """Whether it stands in a menu or footer."""


@dataclass(frozen=True)
class Page:
    url: str
    title: str = ""
    headings: list[str] = field(default_factory=list)
    captions: list[str] = field(default_factory=list)
    """Figure captions, and the alternative texts and titles of images."""
    links: list[Link] = field(default_factory=list)
    """All of them, those in menus and those without text too."""
    blocks: list[Block] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)


def read_page(content: bytes, url: str, kind: PageFormat) -> Page:
    """Read up to MAX_CHARACTERS, MAX_MARKDOWN or MAX_PDF_PAGES. Raises InputError for what cannot be read."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{url} is larger than {MAX_BYTES // 1_000_000} MB. Use a smaller copy.")
    text = (pdf_text(content, url, MAX_PDF_PAGES) if kind == "pdf" else _decoded(content))[:MAX_CHARACTERS]
    if kind == "md":
        from markdown_it import MarkdownIt

        text = MarkdownIt().enable("table").render(_without_templates(text[:MAX_MARKDOWN]))
    elif kind != "html":
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in _paragraphs(text))
    depths = accumulate(_NESTING_TAG.findall(text), lambda depth, end: max(depth + (-1 if end else 1), 0), initial=0)
    if max(depths) > MAX_NESTING:  # Parsing takes time by the square of the depth.
        raise InputError(f"{url} nests its elements more than {MAX_NESTING:,} deep. Save it as text.")
    return _from_html(text, url)


def _without_templates(markdown: str) -> str:
    """Remove a site generator's tags and front matter. Only the subtitle stays, which often names a post."""
    if front := re.match(r"---\r?\n.*?\n---\r?\n", markdown, re.S):
        subtitle = re.search(r"^subtitle:[ \"']*(.*?)[ \"']*\r?$", front[0][:5000], re.M)
        markdown = (f"{subtitle[1]}\n\n" if subtitle else "") + markdown[front.end() :]
    return re.sub(r"\{[{%:][^{}]*\}\}?", "", markdown)


def _decoded(content: bytes) -> str:
    """Decode as UTF-8, UTF-16, Windows-1252 or the encoding that the page declares, whichever fits best."""
    allowed = ["utf_8", "utf_16", "cp1252", any_specified_encoding(content) or "ascii"]
    return str(from_bytes(content, cp_isolation=allowed, threshold=1).best() or content.decode(errors="replace"))


def pdf_text(content: bytes, url: str, most_pages: int | None = None) -> str:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            return "\n".join(page.get_textpage().get_text_range() for page in islice(document, most_pages))
    except pypdfium2.PdfiumError:
        raise InputError(f"{url} is a damaged or locked PDF. Save it again without a password.") from None


def _paragraphs(text: str) -> list[str]:
    """Each line, joined to the next where a sentence seems to run on."""
    text = "\n".join(line.strip() for line in text.replace("\ufffe", "").splitlines())
    return re.sub(r"(?<=[^\n]{50})(\n(?=[a-z])|(?<=[ ,][a-z]{2})\n|(?<= the| and)\n|(?<=,)\n)", " ", text).split("\n")


def _from_html(html: str, url: str) -> Page:
    tree = LexborHTMLParser(html)
    tree.strip_tags(_HIDDEN)
    title, base = tree.css_first("title"), tree.css_first("base[href]")
    root = _address(url, base) if base else url
    blocks = list(_blocks(tree.body, root)) if tree.body else []
    captions = [image.attributes.get(name) or "" for image in tree.css("img") for name in ("alt", "title")]
    captions += [caption.text() for caption in tree.css("figcaption")]
    return Page(
        url=url,
        title=_tidy(title.text()) if title else "",
        headings=[block.text for block in blocks if block.level],
        captions=list(filter(None, map(_tidy, captions))),
        links=[_link(root, anchor) for anchor in tree.css("a[href]")],
        blocks=blocks,
    )


def _blocks(body: LexborNode, url: str) -> Iterator[Block]:
    parts: list[str] = []
    links: list[Link] = []
    heading = ""
    # Each entry is a node to open, or None where a block ends, with the level and furniture around it.
    stack: list[tuple[LexborNode | None, int, bool]] = [(None, 0, False), (body, 0, False)]
    while stack:
        node, level, furniture = stack.pop()
        tag = node.tag or "" if node else ""
        is_block = bool(_BLOCK.fullmatch(tag))
        if (node is None or is_block) and parts:
            lines = ("\t".join(filter(None, map(_tidy, line.split("\t")))) for line in "".join(parts).split("\n"))
            if text := "\n".join(filter(None, lines)):
                yield Block(text, heading, tuple(links), level, furniture)
                heading = text if level else heading
            parts, links = [], []
        if node is None:
            continue
        if tag == "-text":
            parts.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif not tag.startswith("-"):
            parts.append({"br": "\n", "td": "\t", "th": "\t", "dd": "\t"}.get(tag, ""))
            if tag == "a" and "href" in node.attributes:
                links.append(_link(url, node))
            if is_block:
                level = int(tag[1]) if tag[1:].isdigit() else level
                marks = " ".join([tag, *(node.attributes.get(name) or "" for name in ("id", "class", "role"))])
                furniture = furniture or bool(_FURNITURE.search(marks.lower()))
                stack.append((None, level, furniture))
            stack.extend((child, level, furniture) for child in reversed(list(node.iter(include_text=True))))


def _link(url: str, anchor: LexborNode) -> Link:
    return Link(_tidy(anchor.text()), _address(url, anchor))


def _address(url: str, node: LexborNode) -> str:
    try:
        return urljoin(url, (node.attributes.get("href") or "").strip())
    except ValueError:
        return ""


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
