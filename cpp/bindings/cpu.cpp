// A module of its own, so that asking what the processor can run never runs wider instructions.
#include <Python.h>

#include <array>
#include <cstdint>

#ifdef _M_X64
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#endif

namespace {

#if defined(_M_X64) || defined(__x86_64__)
enum Register : std::uint8_t { kEax, kEbx, kEcx, kEdx };

unsigned cpuid(unsigned leaf, Register wanted) {
#ifdef _M_X64
  std::array<int, 4> found{};
  __cpuidex(found.data(), static_cast<int>(leaf), 0);
#else
  std::array<unsigned, 4> found{};
  __get_cpuid_count(leaf, 0, &found[kEax], &found[kEbx], &found[kEcx], &found[kEdx]);
#endif
  return static_cast<unsigned>(found[wanted]);
}

// The registers that the system saves when it switches threads.
unsigned saved_registers() {
#ifdef _MSC_VER
  return static_cast<unsigned>(_xgetbv(0));
#else
  unsigned low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
#endif
}

template <int... kBits>
bool has_bits(unsigned flags) {
  return (((flags >> kBits) & 1U) && ...);
}

// x86-64-v3: FMA, MOVBE, OSXSAVE, AVX and F16C; BMI1, AVX2 and BMI2; LZCNT.
bool runs_avx2() {
  return cpuid(0, kEax) >= 7 && has_bits<12, 22, 27, 28, 29>(cpuid(1, kEcx)) &&
         has_bits<3, 5, 8>(cpuid(7, kEbx)) && has_bits<5>(cpuid(0x80000001, kEcx)) &&
         has_bits<1, 2>(saved_registers());
}

// x86-64-v4 adds AVX-512 F, DQ, CD, BW and VL.
bool runs_avx512() {
  return runs_avx2() && has_bits<16, 17, 28, 30, 31>(cpuid(7, kEbx)) &&
         has_bits<5, 6, 7>(saved_registers());
}
#else
bool runs_avx2() { return false; }
bool runs_avx512() { return false; }
#endif

PyObject* supported_levels(PyObject* /*module*/, PyObject* /*arguments*/) {
  if (runs_avx512()) return Py_BuildValue("(sss)", "avx512", "avx2", "baseline");
  if (runs_avx2()) return Py_BuildValue("(ss)", "avx2", "baseline");
  return Py_BuildValue("(s)", "baseline");
}

PyMethodDef methods[] = {{"supported_levels", supported_levels, METH_NOARGS, nullptr}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods, {}, {}, {}, {}};

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives this name from the module's.
PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
