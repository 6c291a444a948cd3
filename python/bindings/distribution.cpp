#include "bayeschaos/distribution.hpp"

#include "bindings.hpp"

namespace bayeschaos::python {

void bind_distribution(py::module_& module) {
  module.def("quantile", of_posterior<Vector>(&quantile));
  module.def("probability", of_posterior<Vector, Vector>(&probability));
  module.def("density", of_posterior<Vector, double>(&density));
  module.def("simulate", of_posterior<Points, Index, Seed>(&simulate));
  module.def("skewness", of_posterior<>(&skewness));
  module.def("kurtosis", of_posterior<>(&kurtosis));
  module.def("main_effect", of_posterior<Index, Vector>(&main_effect));
}

}  // namespace bayeschaos::python
