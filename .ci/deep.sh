# The tests that need PyTorch. Type checking runs here because it needs PyTorch's types too.
source "$(dirname "$0")/common.sh"

environment deep --constraint .ci/versions.txt "$(wheel)[test,deep,docs]" mypy
python -m pytest -q -n auto tests/baselines tests/effects
python -m pytest -q -n auto tests/contract -k mlp
mypy
rm -rf "$VIRTUAL_ENV" # PyTorch's gigabytes would fill a hosted runner's disk
