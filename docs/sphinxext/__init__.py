"""Turns Markdown that reads well on a git host into a site, with the pages that only it has."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from . import docstrings, gallery, links, navigation, reference
from .places import DOCS, GENERATED, TOP_PAGES


def generate_pages(app: Sphinx) -> None:
    docstrings.check_all()
    files = reference.pages() | gallery.files()
    for source, page in TOP_PAGES.items():
        files[page] = links.for_site(source.read_text("utf-8"), source).encode()
    for stale in {file for file in GENERATED.rglob("*") if file.is_file()} - set(files):
        stale.unlink()
    for file, content in files.items():
        write_if_changed(file, content)


def write_if_changed(file: Path, content: bytes) -> None:
    """Sphinx reads again whatever has a new time."""
    if not file.exists() or file.read_bytes() != content:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def adapt_page(app: Sphinx, name: str, source: list[str]) -> None:
    page = DOCS / f"{name}.md"
    if not page.is_relative_to(GENERATED):
        text = links.for_site(source[0], page)
        source[0] = text + navigation.toctrees(name, text)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", generate_pages)
    app.connect("source-read", adapt_page)
    return {"parallel_read_safe": True}
