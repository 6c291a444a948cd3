#include "bayeschaos/functional.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {
namespace {

// The parts come as rows, each with the functional that it belongs to. `kinds` and `orders` are
// (parts, inputs), like the two bounds.
std::vector<Functional> from_parts(Index count, const std::vector<Index>& owners,
                                   const Vector& weights, const Eigen::MatrixXi& kinds,
                                   const Eigen::MatrixXi& orders, const Matrix& from,
                                   const Matrix& to) {
  std::vector<Functional> functionals(count);
  for (Index k = 0; k < weights.size(); ++k) {
    Functional::Part part{weights[k], {}};
    for (Index i = 0; i < kinds.cols(); ++i)
      part.actions.push_back(
          {static_cast<Action::Kind>(kinds(k, i)), orders(k, i), from(k, i), to(k, i)});
    functionals.at(owners.at(k)).parts.push_back(std::move(part));
  }
  return functionals;
}

}  // namespace

void bind_functional(py::module_& module) {
  py::class_<Functional>(module, "Functional").def_static("from_parts", &from_parts);
  py::class_<Observation>(module, "Observation").def(py::init<Functional, double, double, Index>());
}

}  // namespace bayeschaos::python
