# The core's tests under AddressSanitizer and UndefinedBehaviorSanitizer, on the widest instruction
# set, whose vectors are the likeliest to run past the end of an array.
source "$(dirname "$0")/common.sh"

# Clang's sanitizers slow Eigen's expressions far less than GCC's do.
debian_packages clang-16 libclang-rt-16-dev
offered=$(levels)
CXX=clang++-16 \
  CXXFLAGS="-O2 -g1 -DNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all -shared-libasan" \
  SKBUILD_CMAKE_BUILD_TYPE=None SKBUILD_INSTALL_STRIP=false \
  environment sanitizers ".[test]" --config-settings "cmake.define.CIRCLEARN_LEVELS=${offered%% *}"

# Python is not linked to either runtime, and keeps its own memory until exit. Ctrl-C is left
# out because its tests hold the core to its usual speed. The core runs many times as
# slowly here, so the solver and contract tests stand for those that need large samples.
large_samples=(--ignore=tests/{additive/test_{angles,estimators,switches},dask/test_smooth,effects/test_terms}.py
  --ignore=tests/{search/test_choices,svm/test_defaults}.py)
selected=()
for path in "${core_tests[@]}"; do
  [[ " ${large_samples[*]} " == *"=$path "* ]] || selected+=("$path")
done
LD_PRELOAD="$(clang++-16 -print-file-name="libclang_rt.asan-$(uname -m).so") $(c++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 \
  setarch --addr-no-randomize python -m pytest -q -n auto --capture=sys \
  -k 'not (ctrl_c or noisy_shapes or trees_ignore)' "${large_samples[@]}" "${selected[@]}" tests/effects --durations=8
