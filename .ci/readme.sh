# The README's test command, in a plain copy of the sources. Later steps reuse its wheel.
source "$(dirname "$0")/common.sh"

rm -rf "$work"/{readme,pip,dist}
mkdir "$work"/{readme,pip,dist}
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work/readme"
cd "$work/readme"

python3 -m venv .venv
TMPDIR=$work/pip PIP_NO_CLEAN=1 PIP_QUIET=1 .venv/bin/pip install ".[test]"
find "$work/pip" -name 'circlearn-*.whl' -exec cp {} "$work/dist" \;
.venv/bin/python -m pytest -n auto
