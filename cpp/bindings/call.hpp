// What every binding needs: array conversion, and a team that works without the GIL.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "support/team.hpp"

namespace circlearn {

namespace py = pybind11;

// It keeps the thread's state, which py::gil_scoped_acquire would look up in an interpreter that
// may have shut down. Python then parks a daemon thread that asks for the GIL.
class ReleasedGil {
 public:
  ReleasedGil() : thread_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { PyEval_RestoreThread(thread_); }

  // Runs signal handlers and then report(done), unless that is None. Throws what they raise.
  void check_in(const py::handle& report, double done) const {
    PyEval_RestoreThread(thread_);
    if (PyErr_CheckSignals() == 0 && !report.is_none()) {
      Py_XDECREF(PyObject_CallFunction(report.ptr(), "d", done));
    }
    std::exception_ptr error;
    if (PyErr_Occurred() != nullptr) error = std::make_exception_ptr(py::error_already_set());
    PyEval_SaveThread();
    if (error) std::rethrow_exception(error);
  }

 private:
  PyThreadState* thread_;
};

// Returns work(team), which must not touch Python objects. `job` is a circlearn.base.Job.
template <class Work>
auto with_team(const py::object& job, const Work& work) {
  const int threads = job.attr("threads").cast<int>();
  const py::object report = job.attr("report");
  const ReleasedGil released;
  Monitor monitor([&](double done) { released.check_in(report, done); });
  Team team(threads, monitor);
  return work(team);
}

template <class Value>
Value choose(const std::string& name,
             std::initializer_list<std::pair<const char*, Value>> choices) {
  for (const auto& [key, value] : choices) {
    if (name == key) return value;
  }
  throw std::invalid_argument("unknown option " + name);
}

// A file that declares a Topic becomes a submodule of circlearn._core.
struct Topic {
  using Bind = void (*)(py::module_&);

  Topic(const char* name, Bind bind) { all().emplace_back(name, bind); }

  static std::vector<std::pair<const char*, Bind>>& all() {
    static std::vector<std::pair<const char*, Bind>> topics;
    return topics;
  }
};

}  // namespace circlearn
