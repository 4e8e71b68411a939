# The site, with warnings as errors. Building it runs the examples and validates the docstrings.
source "$(dirname "$0")/common.sh"

environment docs --constraint .ci/versions.txt "$(wheel)[docs]"
rm -rf "$work/site"
sphinx-build --quiet --fail-on-warning docs "$work/site"
echo "The site starts at $work/site/index.html"
