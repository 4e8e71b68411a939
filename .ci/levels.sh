# The core's tests on each instruction set below the widest, which the readme step covers.
source "$(dirname "$0")/common.sh"

offered=$(levels)
read -ra offered <<<"$offered"
for level in "${offered[@]:1}"; do
  echo "CIRCLEARN_ISA=$level"
  CIRCLEARN_ISA=$level "$installed" -m pytest -q -n auto "${core_tests[@]}"
done
