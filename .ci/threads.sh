# The thread team under ThreadSanitizer.
source "$(dirname "$0")/common.sh"

environment threads --no-deps eigency
c++ -std=c++20 -O1 -g -fsanitize=thread -Icpp -isystem "$VIRTUAL_ENV"/lib/*/site-packages/eigency/eigen \
  tests/cpp/team_test.cpp cpp/support/team.cpp -o "$work/team_test"
# Older sanitizer runtimes cannot map their memory under a kernel's widest address randomisation.
timeout 600 setarch --addr-no-randomize "$work/team_test"
