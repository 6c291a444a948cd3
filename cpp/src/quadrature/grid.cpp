#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

#include "basis/ranking.hpp"
#include "quadrature/rules.hpp"
#include "quadrature/smolyak.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos::quadrature {
namespace {

using Numbering = std::unordered_map<std::vector<Factor>, Index, TermHash>;

bool is_correlated(const Inputs& inputs, Index input) {
  return inputs.dependent() && (inputs.correlation().col(input).array() != 0).count() > 1;
}

// The inputs that the rules are for: a standard normal score stands in for each correlated one.
Inputs independent_form(const Inputs& inputs) {
  require(!inputs.sampled(), "no grid integrates a law that is given by samples; use a sample");
  std::vector<std::pair<std::string, Law>> laws;
  laws.reserve(inputs.size());
  for (Index i = 0; i < inputs.size(); ++i) {
    require(!is_correlated(inputs, i) || inputs.law(i).atoms() == 0 || inputs.law(i).atoms() > 1000,
            "input '", inputs.name(i),
            "' is both discrete and correlated, which no grid integrates well; use a sample");
    laws.emplace_back(inputs.name(i), is_correlated(inputs, i) ? Law::normal(0, 1) : inputs.law(i));
  }
  return Inputs(std::move(laws));
}

// Applies `matrix` along the last axis of a flat tensor, and makes that axis the first.
Vector rotate(const Matrix& matrix, const Vector& tensor) {
  const Eigen::Map<const Matrix> columns(tensor.data(), matrix.cols(),
                                         tensor.size() / matrix.cols());
  return dense::product(columns.transpose(), matrix.transpose()).reshaped();
}

}  // namespace

// One input's rules at every level. Equal nodes share a number, and level 0's is number 0.
struct Ladder {
  Ladder(const Law& law, Family family, const std::vector<int>& sizes) {
    for (const int size : sizes) {
      rules.push_back(standard_rule(law, family, size));
      numbers.emplace_back();
      for (const double t : rules.back().nodes) {
        const auto same = std::find_if(nodes.begin(), nodes.end(),
                                       [&](double other) { return std::abs(other - t) < 1e-11; });
        numbers.back().push_back(static_cast<int>(same - nodes.begin()));
        if (same == nodes.end()) nodes.push_back(t);
      }
    }
  }

  std::vector<Rule> rules;
  std::vector<std::vector<int>> numbers;
  std::vector<double> nodes;
};

struct Grid::Plan {
  Plan(const Inputs& given, const Inputs& independent, Family family, TensorSum combination)
      : inputs(given), summands(std::move(combination.summands)) {
    for (Index i = 0; i < inputs.size(); ++i)
      ladders.emplace_back(independent.law(i), family, combination.sizes[i]);
    Numbering numbering;
    std::vector<double> sums;
    for (const Summand& summand : summands) {
      for_each_entry(summand, [&](const std::vector<Index>& digits) {
        std::vector<Factor> node;
        double weight = summand.coefficient;
        for (std::size_t k = 0; k < digits.size(); ++k) {
          const auto [input, level] = summand.levels[k];
          if (const int number = ladders[input].numbers[level][digits[k]])
            node.push_back({input, number});
          weight *= ladders[input].rules[level].weights[digits[k]];
        }
        rows.push_back(numbering.try_emplace(std::move(node), static_cast<Index>(numbering.size()))
                           .first->second);
        sums.resize(numbering.size());
        sums[rows.back()] += weight;
      });
    }
    weights = Eigen::Map<const Vector>(sums.data(), static_cast<Index>(sums.size()));
    place(independent, numbering);
  }

  // Every combination of one node for each raised input, the last input fastest.
  template <class Visit>
  void for_each_entry(const Summand& summand, const Visit& visit) const {
    std::vector<Index> digits(summand.levels.size(), 0);
    for (bool more = true; more;) {
      visit(digits);
      more = false;
      for (std::size_t k = digits.size(); k-- > 0 && !more;) {
        const auto [input, level] = summand.levels[k];
        more = ++digits[k] < ladders[input].rules[level].nodes.size();
        if (!more) digits[k] = 0;
      }
    }
  }

  void place(const Inputs& independent, const Numbering& numbering) {
    nodes.resize(weights.size(), inputs.size());
    std::vector<std::vector<double>> physical(inputs.size());
    for (Index i = 0; i < inputs.size(); ++i) {
      for (const double t : ladders[i].nodes)
        physical[i].push_back(physical_node(independent.law(i), t));
      nodes.col(i).setConstant(physical[i][0]);
    }
    for (const auto& [node, row] : numbering) {
      for (const auto [input, number] : node) nodes(row, input) = physical[input][number];
    }
    for (Index i = 0; i < inputs.size(); ++i) {
      const Law& law = independent.law(i);
      require(!law.only_atoms() || std::all_of(nodes.col(i).begin(), nodes.col(i).end(),
                                               [&](double x) { return law.admits(x); }),
              "this grid has nodes between the values of '", inputs.name(i),
              "'; give it a node for each, or use a sample");
    }
    if (!inputs.dependent()) return;
    const Points correlated = inputs.from_scores(nodes);
    for (Index i = 0; i < inputs.size(); ++i) {
      if (is_correlated(inputs, i)) nodes.col(i) = correlated.col(i);
    }
  }

  Inputs inputs;
  std::vector<Summand> summands;
  std::vector<Ladder> ladders;
  std::vector<Index> rows;  // Of each entry of each summand.
  Points nodes;
  Vector weights;
};

Grid Grid::tensor(const Inputs& inputs, const std::vector<int>& sizes, Family family) {
  const Inputs independent = independent_form(inputs);
  return Grid(std::make_shared<const Plan>(inputs, independent, family,
                                           tensor_combination(independent, sizes)));
}

Grid Grid::sparse(const Inputs& inputs, int level, Family family, const Vector& importance) {
  const Inputs independent = independent_form(inputs);
  return Grid(std::make_shared<const Plan>(
      inputs, independent, family, smolyak_combination(independent, level, family, importance)));
}

const Points& Grid::nodes() const { return plan_->nodes; }
const Vector& Grid::weights() const { return plan_->weights; }

Polynomial Grid::project(const Vector& values) const {
  const Plan& plan = *plan_;
  require(!plan.inputs.dependent(), "projection needs independent inputs; use fit");
  require(values.size() == plan.weights.size(), "there are ", values.size(), " values for ",
          plan.weights.size(), " nodes");
  for (Index row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row]))
      throw RowError(row, "projection needs a value at every node; fit can do without");
  }
  std::map<Factor, Matrix> interpolations;
  IndexSet terms(plan.inputs.size());
  Numbering numbering{{{}, 0}};
  std::vector<double> sums(1);
  auto row = plan.rows.begin();
  for (const Summand& summand : plan.summands) {
    std::vector<double> gathered;
    plan.for_each_entry(summand, [&](const auto&) { gathered.push_back(values[*row++]); });
    Vector tensor = Eigen::Map<const Vector>(gathered.data(), static_cast<Index>(gathered.size()));
    for (auto axis = summand.levels.rbegin(); axis != summand.levels.rend(); ++axis) {
      Matrix& matrix = interpolations[*axis];
      if (matrix.size() == 0)
        matrix = interpolation(plan.inputs.law(axis->input),
                               plan.ladders[axis->input].rules[axis->degree].nodes);
      tensor = rotate(matrix, tensor);
    }
    Index entry = 0;
    plan.for_each_entry(summand, [&](const std::vector<Index>& digits) {
      std::vector<Factor> term;
      for (std::size_t k = 0; k < digits.size(); ++k) {
        if (digits[k] > 0) term.push_back({summand.levels[k].input, static_cast<int>(digits[k])});
      }
      const auto [place, added] = numbering.try_emplace(term, terms.size());
      if (added) terms.push_back(term);
      sums.resize(terms.size());
      sums[place->second] += summand.coefficient * tensor[entry++];
    });
  }
  const Eigen::Map<const Vector> coefficients(sums.data(), terms.size());
  return {Basis(plan.inputs, std::move(terms)), coefficients};
}

// Gram-Schmidt on the weighted rows, largest first, is QR with pivoting of their transpose. Once
// the rows chosen span the basis, it starts again on those that are left.
std::vector<Index> Grid::subsample(const IndexSet& terms, Index count) const {
  const Basis basis(plan_->inputs, terms.within(plan_->inputs));
  require(count > 0 && count <= weights().size(), "the subsample must have from 1 to ",
          weights().size(), " nodes, not ", count);
  require(weights().size() * basis.size() <= max_values, weights().size(), " nodes of ",
          basis.size(), " terms are past the limit of ", max_values, " for their product");
  const Matrix weighted = weights().cwiseAbs().cwiseSqrt().asDiagonal() * basis.design(nodes());
  std::vector<Index> chosen;
  while (static_cast<Index>(chosen.size()) < count) {
    Matrix residual = weighted;
    Vector free = Vector::Zero(weighted.rows());
    free(chosen).setConstant(-std::numeric_limits<double>::infinity());
    const double least = 1e-20 * (dense::row_squares(residual) + free).maxCoeff();
    for (Index pivot = 0; static_cast<Index>(chosen.size()) < count; ++pivot) {
      Index best = 0;
      const double size = (dense::row_squares(residual) + free).maxCoeff(&best);
      if (pivot > 0 && size <= least) break;
      chosen.push_back(best);
      free[best] = -std::numeric_limits<double>::infinity();
      const Vector direction = residual.row(best).normalized();
      residual.noalias() -= Vector(residual * direction) * direction.transpose();
    }
  }
  return chosen;
}

}  // namespace bayeschaos::quadrature
