"""Points links that leave docs/ at the site's own pages.

A public name that links to its source leads to its reference page, and a script in examples/ to
its page with the picture. A link to a file that the site lacks becomes plain text.
"""

import re
from pathlib import Path

from sphinx.util.logging import getLogger

from . import gallery, reference
from .places import DOCS, EXAMPLES, PACKAGE, ROOT, TOP_PAGES
from .public import definitions

# Code is matched too, so that `a[0](b)` is passed over.
_CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`|"
    r"\[(?P<text>[^\[\]]*)\]\((?!\w+:)(?P<path>[^)#\s]+)(?P<anchor>#[^)]*)?\)",
    re.DOTALL | re.MULTILINE,
)


def _page_for(target: Path, text: str) -> Path | None:
    if target.is_relative_to(DOCS):
        return target
    if target.parent == EXAMPLES:
        return gallery.page_of(target)
    name = text.strip("`").removeprefix("circlearn.")
    if target.is_relative_to(PACKAGE) and f"circlearn.{name}" in definitions():
        header = rf"^(class|def) {name.rpartition('.')[2]}\b"
        if not re.search(header, target.read_text("utf-8"), re.MULTILINE):
            getLogger(__name__).warning("%s does not define %s", target.relative_to(ROOT), name)
        return reference.page_of(f"circlearn.{name}")
    return TOP_PAGES.get(target)


def for_site(text: str, origin: Path) -> str:
    """The Markdown of the file `origin`, with every link starting from the site's root."""

    def replace(link: re.Match[str]) -> str:
        if link["path"] is None:
            return link[0]
        target = (origin.parent / link["path"]).resolve()
        if not target.exists():
            where = origin.relative_to(ROOT)
            getLogger(__name__).warning("%s links to %s, which is missing", where, link["path"])
        elif page := _page_for(target, link["text"]):
            return f"[{link['text']}](/{page.relative_to(DOCS).as_posix()}{link['anchor'] or ''})"
        return link["text"]

    return _CODE_OR_LINK.sub(replace, text)
