# The tests on the oldest releases that pyproject.toml allows.
source "$(dirname "$0")/common.sh"

{
  requirements project dependencies
  requirements project optional-dependencies plot
  requirements project optional-dependencies dask
} | sed 's/>=/==/' >"$work/oldest.txt"
# Dask and NumPy of that age need a pandas, and its own dependencies, of that age.
environment oldest --requirement "$work/oldest.txt" "$(wheel)[test]" \
  'pandas==2.2.*' 'pyarrow==17.*' 'python-dateutil==2.9.*'
python -m pytest -q -n auto
