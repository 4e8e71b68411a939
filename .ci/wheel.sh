# A repaired wheel runs the example outside the checkout, with no compiler on the path.
source "$(dirname "$0")/common.sh"

environment repair auditwheel patchelf
rm -rf "$work/repaired"
auditwheel repair --wheel-dir "$work/repaired" "$(wheel)"
deactivate

outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
python3 -m venv "$outside/env" # in the checkout, where .python-version applies
cd "$outside"
PATH=$outside/env/bin pip install --quiet --only-binary :all: "$work"/repaired/*.whl
PATH=$outside/env/bin python -m circlearn
