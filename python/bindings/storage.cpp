#include "bayeschaos/storage.hpp"

#include <pybind11/stl/filesystem.h>

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_storage(py::module_& module) {
  module.def("save", &save, Unlocked());
  module.def("load", [](const std::filesystem::path& path, int threads) {
    return watched(threads, [&](const Execution& execution) {
      return load(path, wheel_minimiser(), execution);
    });
  });
  module.def("to_bytes", [](const Posterior& posterior) { return py::bytes(to_bytes(posterior)); });
  module.def("from_bytes", [](std::string_view bytes, int threads) {
    return watched(threads, [&](const Execution& execution) {
      return posterior_from_bytes(bytes, wheel_minimiser(), execution);
    });
  });
}

}  // namespace bayeschaos::python
