#include "bindings/call.hpp"

PYBIND11_MODULE(CIRCLEARN_MODULE, module) {
  for (const auto& [name, bind] : circlearn::Topic::all()) {
    pybind11::module_ submodule = module.def_submodule(name);
    bind(submodule);
  }
}
