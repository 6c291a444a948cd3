// From a problem to its default structure, as a fit begins.
#pragma once

#include <deque>

#include "infer/structure.hpp"
#include "mixing/coregional.hpp"
#include "posterior/inherit.hpp"
#include "support/order.hpp"

namespace bayeschaos::testing {

struct Beginning {
  explicit Beginning(Problem given)
      : problem(std::move(given)), inheritance(inheritance_of(problem, {1})) {
    const Index groups = problem.options.coregional ? problem.y.cols() : 1;
    for (Index q = 0; q < groups; ++q) {
      const Subject& subject = subjects.emplace_back(
          problem, groups > 1 ? std::vector{q} : natural_order(problem.y.cols()), inheritance);
      const auto sample = std::make_shared<const Sample>(subject, 1000, std::vector<Index>());
      GroupStructure& group = structure.groups.emplace_back(
          std::make_shared<const Training>(subject, sample, std::vector<Index>()), std::nullopt,
          false);
      if (q > 0) group.set({"loadings", Role::loadings, std::make_shared<LoadingsPrior>(q)});
    }
  }

  Problem problem;
  Inheritance inheritance;
  std::deque<Subject> subjects;
  Structure structure;
};

}  // namespace bayeschaos::testing
