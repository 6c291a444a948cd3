#include "bayeschaos/description.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

py::dict dict_of(const Record& record) {
  py::dict out;
  for (const auto& [name, value] : record.fields) {
    if (const auto* records = std::get_if<std::vector<Record>>(&value)) {
      py::list list;
      for (const Record& each : *records) list.append(dict_of(each));
      out[name.c_str()] = list;
    } else if (const auto* wholes = std::get_if<std::vector<Index>>(&value)) {
      out[name.c_str()] = py::array(static_cast<Index>(wholes->size()), wholes->data());
    } else if (const auto* reals = std::get_if<Vector>(&value)) {
      out[name.c_str()] = py::array(reals->size(), reals->data());
    } else if (const auto* whole = std::get_if<Index>(&value)) {
      out[name.c_str()] = *whole;
    } else {
      out[name.c_str()] = std::get<double>(value);
    }
  }
  return out;
}

}  // namespace

void bind_description(py::module_& module) {
  module.def("describe_predictor",
             [](const Posterior& posterior, const std::vector<Index>& outputs) {
               return dict_of(describe_predictor(posterior, outputs));
             });
  module.def("describe_member", [](const Posterior& posterior, Index group, Index member) {
    return dict_of(describe_member(posterior, group, member));
  });
  module.def("describe_shares", [](const Posterior& posterior, Index group, Index most) {
    const std::vector<Record> shares = watched(1, [&](const Execution& execution) {
      return describe_shares(posterior, group, most, execution);
    });
    py::list list;
    for (const Record& each : shares) list.append(dict_of(each));
    return list;
  });
}

}  // namespace bayeschaos::python
