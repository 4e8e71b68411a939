# Sourced by every step: strict mode, the repository as working folder, and shared functions.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# Without bytecode, each fresh process of the tests would compile scikit-learn again.
unset PYTHONPATH CIRCLEARN_ISA PYTHONDONTWRITEBYTECODE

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

# debian_packages NAME...: installs those that are missing.
debian_packages() {
  local name missing=() as_root=()
  for name; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! type "${as_root[@]}" apt-get &>/dev/null; then
    echo "This step needs the Debian packages ${missing[*]}, or apt-get and root to install them." >&2
    return 1
  fi
  # Two steps may run at once, and apt takes only one.
  flock "$work/apt.lock" "${as_root[@]}" apt-get update -qq
  flock "$work/apt.lock" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_python FOLDER VERSION [OPTION...]: installs conda-forge's Python there.
conda_python() {
  if ! type micromamba &>/dev/null; then
    echo "This step needs micromamba on the path, to install Python $2 from conda-forge." >&2
    return 1
  fi
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    "python=$2" "${@:3}"
}
