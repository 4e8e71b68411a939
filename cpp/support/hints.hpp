// Hints that each compiler spells in its own way.
#pragma once

// Put before a loop in which no iteration reads or writes what another writes.
#ifdef __clang__
#define CIRCLEARN_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(_MSC_VER)
#define CIRCLEARN_INDEPENDENT __pragma(loop(ivdep))
#else
#define CIRCLEARN_INDEPENDENT _Pragma("GCC ivdep")
#endif

#ifdef _M_X64
#include <xmmintrin.h>
#endif

namespace circlearn {

// Starts to bring the address into the nearest cache.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#elif defined(_M_X64)
  _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

}  // namespace circlearn
