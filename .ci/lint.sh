# Format and lint.
source "$(dirname "$0")/common.sh"

environment lint --constraint .ci/versions.txt ruff clang-format
ruff check
ruff format --check
find cpp tests -name '*.[ch]pp' -exec clang-format --dry-run --Werror {} +
