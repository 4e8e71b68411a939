# Every kind of term's transpose, penalty, preconditioner and saved form, with Eigen's own checks on.
source "$(dirname "$0")/common.sh"

environment blocks --no-deps eigency
printf '#include "%s"\n' cpp/additive/*.cpp cpp/kernels/kernel.cpp \
  cpp/support/{cholesky,distinct,product,team}.cpp tests/cpp/block_test.cpp |
  c++ -std=c++20 -pthread -I. -Icpp -isystem "$VIRTUAL_ENV"/lib/*/site-packages/eigency/eigen -x c++ - -o "$work/block_test"
timeout 600 "$work/block_test"
