# Compiles for macOS arm64 and Windows x86-64 against each system's own Python headers.
source "$(dirname "$0")/common.sh"

environment cross --no-deps --constraint .ci/versions.txt eigency pybind11 ziglang
version=$(<.python-version)
CONDA_OVERRIDE_OSX=13.3 conda_python "$VIRTUAL_ENV/macos" "$version" --platform osx-arm64
conda_python "$VIRTUAL_ENV/windows" "$version" --platform win-64
export ZIG_GLOBAL_CACHE_DIR=$VIRTUAL_ENV/cache ZIG_LOCAL_CACHE_DIR=$VIRTUAL_ENV/cache
packages=$(echo "$VIRTUAL_ENV"/lib/*/site-packages)

# The same units as in a wheel.
out=$VIRTUAL_ENV/build
mkdir "$out"
find cpp -name '*.cpp' -not -path 'cpp/bindings/*' -printf '#include "%P"\n' | sort >"$out/core.cpp"
find cpp/bindings -name '*.cpp' -not -name cpu.cpp -printf '#include "bindings/%P"\n' | sort >"$out/bindings.cpp"
cp cpp/bindings/cpu.cpp "$out"

# compile SYSTEM OPTION...
compile() {
  for unit in core bindings cpu; do
    python -m ziglang c++ -std=c++20 -O0 -g0 -fno-sanitize=undefined -Wall -Wextra -Werror -DNDEBUG \
      -DEIGEN_DONT_PARALLELIZE -Icpp -isystem "$packages/eigency/eigen" \
      -isystem "$packages/pybind11/include" "${@:2}" -c "$out/$unit.cpp" -o "$out/$1-$unit.o"
  done
}

compile macos -target aarch64-macos.13.3 -DCIRCLEARN_MODULE=_baseline \
  -isystem "$VIRTUAL_ENV/macos/include/python$version" &
macos=$!
compile windows -target x86_64-windows-gnu -march=x86_64_v3 -DCIRCLEARN_MODULE=_avx2 \
  -isystem "$VIRTUAL_ENV/windows/include" &
status=0
wait $! || status=$?
wait $macos
exit $status
