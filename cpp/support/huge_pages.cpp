// Asks for huge pages behind the core's large arrays, as NumPy does for its own: faulting in small
// pages takes longer than filling them. The linker sends this module's calls of malloc here,
// because Eigen has no hook for its allocations. Without it, fitting a million rows of six columns
// takes 1.15x the time.
#ifdef __linux__

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <memory>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern "C" void* __real_malloc(std::size_t bytes);

extern "C" void* __wrap_malloc(std::size_t bytes) {
  constexpr std::size_t kLargeArray = std::size_t{4} << 20U;
  void* const memory = __real_malloc(bytes);
  if (memory != nullptr && bytes >= kLargeArray) {
    void* first_page = memory;
    std::align(getpagesize(), 1, first_page, bytes);
    madvise(first_page, bytes, MADV_HUGEPAGE);
  }
  return memory;
}
// NOLINTEND(bugprone-reserved-identifier)

#endif
