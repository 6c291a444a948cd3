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
  module.def("member_spreads", [](const Posterior& posterior, Index group, const Points& x) {
    const MemberSpreads found = watched(1, [&](const Execution& execution) {
      return member_spreads(posterior, group, x, execution);
    });
    return std::pair(found.variances, found.squares);
  });
}

}  // namespace bayeschaos::python
