# Sourced by every step: strict mode, the repository as working folder, and shared functions.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
unset PYTHONPATH CIRCLEARN_ISA

work=$PWD/build/ci
mkdir -p "$work"

# The interpreter that the readme step installs circlearn into.
installed=$work/readme/.venv/bin/python
# The tests that spend their time in the C++ core.
core_tests=(tests/{additive,base,columns,lvq,search,series,svm} tests/cpp/test_layers.py tests/contract/test_{damage,fitting,tables}.py
  tests/dask/test_{smooth,training}.py)

# environment NAME REQUIREMENT...: creates an environment and activates it.
environment() {
  python3 -m venv --clear "$work/$1"
  source "$work/$1/bin/activate"
  pip install --quiet --no-compile "${@:2}"
}

# Prints the path of the wheel that the readme step built.
wheel() {
  ls "$work"/dist/circlearn-*.whl
}

# Prints the instruction sets that this processor runs, widest first.
levels() {
  "$installed" -c 'from circlearn._core import LEVELS; print(*LEVELS)'
}

# requirements KEY...: prints a list from pyproject.toml, one requirement a line.
requirements() {
  python3 -c '
import functools, sys, tomllib
with open("pyproject.toml", "rb") as file:
    print(*functools.reduce(dict.get, sys.argv[1:], tomllib.load(file)), sep="\n")' "$@"
}
