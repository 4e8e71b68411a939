"""Settings of the site: `sphinx-build -W docs build/site`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = html_title = "circlearn"

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinxext"]
highlight_language = "none"  # an indented block is a formula
smartquotes = False  # "auto" is a value to type
myst_heading_anchors = 3

default_role = "py:obj"
autodoc_typehints = "none"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = False
