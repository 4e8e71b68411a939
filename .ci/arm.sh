# Cross-builds for Linux aarch64, and runs the example and part of the core's tests under qemu.
source "$(dirname "$0")/common.sh"

debian_packages g++-aarch64-linux-gnu qemu-user-static
environment arm --constraint .ci/versions.txt cmake ninja
root=$VIRTUAL_ENV/aarch64
version=$(<.python-version)
packages=$root/lib/python$version/site-packages
conda_python "$root" "$version" --platform linux-aarch64
requirements project dependencies >"$VIRTUAL_ENV/requirements.txt"
pip install --quiet --target "$packages" --python-version "$version" --only-binary :all: \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
  --requirement "$VIRTUAL_ENV/requirements.txt" pandas pytest
pip install --quiet --target "$packages" --no-deps eigency pybind11

# The script gives its own name as sys.executable, so that child processes are emulated too.
emulated=$root/bin/emulated
cat >"$emulated" <<EOF
#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "\$0" "$root/bin/python3" "\$@"
EOF
chmod +x "$emulated"

cmake -S . -B "$VIRTUAL_ENV/build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DPython_EXECUTABLE="$emulated" \
  -DPython_INCLUDE_DIR="$root/include/python$version" -DCMAKE_INSTALL_PREFIX="$packages"
cp -r python/circlearn "$packages"
cmake --build "$VIRTUAL_ENV/build" --target install

# Emulation is slow, so the example runs beside tests that compare small problems with a reference.
(cd / && "$emulated" -m circlearn) &
status=0
"$emulated" -m pytest -q tests/cpp/test_layers.py tests/columns/test_{codes,numbers,ranks}.py \
  tests/lvq/test_cost.py tests/series/test_statistics.py tests/svm/test_kernels.py \
  tests/svm/test_smo.py::test_one_city_keeps_its_precision || status=$?
wait $!
exit $status
