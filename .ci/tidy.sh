# clang-tidy on the units that a wheel compiles.
source "$(dirname "$0")/common.sh"

requirements build-system requires >"$work/build-requirements.txt"
environment tidy --constraint .ci/versions.txt --requirement "$work/build-requirements.txt" \
  clang-tidy cmake ninja
cmake -S . -B "$VIRTUAL_ENV/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON \
  -DCIRCLEARN_LEVELS=baseline -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --log-level=WARNING
find "$VIRTUAL_ENV/build" -name 'unity_*.cxx' -print0 |
  xargs -0 -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    clang-tidy --quiet --config-file=.clang-tidy -p "$VIRTUAL_ENV/build"
