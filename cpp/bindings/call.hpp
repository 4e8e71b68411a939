// What every binding needs: array conversion, and a team that works without the GIL.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "support/team.hpp"

namespace circlearn {

namespace py = pybind11;

// Returns work(team), which must not touch Python objects. `job` is a circlearn.base.Job.
template <class Work>
auto with_team(const py::object& job, const Work& work) {
  const int threads = job.attr("threads").cast<int>();
  const py::object report = job.attr("report");
  Monitor monitor([&report](double done) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!report.is_none()) report(done);
  });
  const py::gil_scoped_release released;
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
