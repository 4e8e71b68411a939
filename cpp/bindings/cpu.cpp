// A module of its own, so that asking what the processor can run never runs wider instructions.
#include <Python.h>

namespace {

PyObject* supported_levels(PyObject* /*module*/, PyObject* /*arguments*/) {
#if defined(__x86_64__) && defined(__GNUC__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd")) {
      return Py_BuildValue("(sss)", "avx512", "avx2", "baseline");
    }
    return Py_BuildValue("(ss)", "avx2", "baseline");
  }
#endif
  return Py_BuildValue("(s)", "baseline");
}

PyMethodDef methods[] = {{"supported_levels", supported_levels, METH_NOARGS, nullptr}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, methods, {}, {}, {}, {}};

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives this name from the module's.
PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
