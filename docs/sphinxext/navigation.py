"""The sidebar, read from the links that the pages have anyway. Sphinx warns of a page left out."""

import re

# The pages that list others, and how the paths of those start.
_LISTS = {
    "benchmarks/README": ("benchmarks/",),
    "examples": ("generated/examples/",),
    "reference": ("generated/classes/", "generated/functions/"),
}
_LINKED_PAGE = re.compile(r"\]\(/([^)#]+)\.(?:md|rst)\)")
_SECTION = re.compile(r"^\| (\w[^|]*) \| (\[.*) \|$", re.MULTILINE)


def _toctree(pages: list[str], caption: str | None = None) -> str:
    options = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    entries = [f"/{page}" for page in dict.fromkeys(pages)]
    return "\n".join(["", "```{toctree}", *options, *entries, "```", ""])


def toctrees(name: str, text: str) -> str:
    """What to add to a page, whose links start from the site's root."""
    if name == "index":
        rows = _SECTION.findall(text.partition("\n## Contents\n")[2])
        return "".join(_toctree(_LINKED_PAGE.findall(links), caption) for caption, links in rows)
    if name in _LISTS:
        pages = _LINKED_PAGE.findall(text)
        return _toctree([page for page in pages if page.startswith(_LISTS[name])])
    return ""
