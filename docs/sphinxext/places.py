"""Where the site's sources are."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
PACKAGE = ROOT / "python" / "circlearn"
EXAMPLES = ROOT / "examples"
# Written by every build, and not committed.
GENERATED = DOCS / "generated"
TOP_PAGES = {ROOT / name: GENERATED / name.lower() for name in ("CHANGELOG.md", "CONTRIBUTING.md")}
