"""A page for each script in examples/, with what it prints and draws."""

import ast
import contextlib
import io
import runpy
from pathlib import Path
from unittest import mock

import matplotlib
from matplotlib import pyplot

from .places import EXAMPLES, GENERATED

_PAGE = """\
# {title}

{summary}

```{{image}} {picture}
:alt: The picture that the script draws
:scale: 66%
```

```text
{printed}```

The script is `examples/{name}`.

```python
{code}
```
"""


def page_of(script: Path) -> Path:
    return GENERATED / "examples" / f"{script.stem}.md"


def _run(script: Path) -> tuple[str, bytes]:
    """What it prints, and its picture."""
    printed, picture = io.StringIO(), io.BytesIO()
    matplotlib.use("agg")
    with contextlib.redirect_stdout(printed), mock.patch.object(pyplot, "show"):
        runpy.run_path(str(script))
    pyplot.gcf().savefig(picture, format="png", dpi=150)
    pyplot.close("all")
    return printed.getvalue(), picture.getvalue()


def files() -> dict[Path, bytes]:
    found = {}
    for script in sorted(EXAMPLES.glob("*.py")):
        page, source = page_of(script), script.read_text("utf-8")
        picture = page.with_suffix(".png")
        printed, found[picture] = _run(script)
        found[page] = _PAGE.format(
            title=script.stem.replace("_", " ").capitalize(),
            summary=ast.get_docstring(ast.parse(source)),
            picture=picture.name,
            printed=printed,
            name=script.name,
            code=source.split('"""', 2)[2].strip(),
        ).encode()
    return found
