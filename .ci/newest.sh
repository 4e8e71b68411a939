# The tests on the newest Python. To save two builds, the package comes from an sdist,
# and is compiled by the oldest Clang and libc++ that the README names.
source "$(dirname "$0")/common.sh"

debian_packages clang-16 libc++-16-dev libc++abi-16-dev
conda_python "$work/newest-python" 3.15
PATH=$work/newest-python/bin:$PATH environment newest build
python -m build --sdist --outdir "$VIRTUAL_ENV/dist" >/dev/null

level=baseline
if grep -qw avx2 /proc/cpuinfo; then level=avx2; fi
sdist=$(ls "$VIRTUAL_ENV"/dist/circlearn-*.tar.gz)
pip install --quiet --no-compile --no-cache-dir "${sdist}[test]" \
  --config-settings cmake.define.CMAKE_CXX_COMPILER=clang++-16 \
  --config-settings cmake.define.CMAKE_CXX_FLAGS=-stdlib=libc++ \
  --config-settings cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON \
  --config-settings "cmake.define.CIRCLEARN_LEVELS=$level"

(cd / && python -m circlearn)
python -m pytest -q -n auto
