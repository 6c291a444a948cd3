#include "rows/summands.hpp"

#include <algorithm>

#include "basis/bumps.hpp"
#include "rows/responses.hpp"
#include "support/message.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

Matrix Gather::columns(const Matrix& m) const {
  Matrix out = Matrix::Zero(m.rows(), rows);
  for (const Entry& entry : entries) out.col(entry.row) += entry.weight * m.col(entry.summand);
  return out;
}

Gather Gather::transposed() const {
  Gather out{summands, rows, entries};
  for (Entry& entry : out.entries) std::swap(entry.row, entry.summand);
  return out;
}

Summands::Summands(Coordinates coordinates, std::vector<Index> used,
                   const std::vector<Functional>& functionals)
    : coordinates_(std::move(coordinates)), used_(std::move(used)), is_used_(coordinates_.size()) {
  for (const Index k : used_) is_used_[k] = true;
  for (const Functional& functional : functionals) {
    for (const Functional::Part& part : functional.parts) add(part);
    ++gather_.rows;
  }
}

void Summands::add(const Functional::Part& part) {
  const Inputs& inputs = coordinates_.inputs;
  const auto keep = [&](const std::vector<Action>& actions, double weight) {
    for (Index k = 0; k < coordinates_.size(); ++k) {
      if (actions[k].order > 0 && !is_used_[k]) return;
    }
    for (const Index k : used_) actions_.push_back(actions[k]);
    gather_.entries.push_back({gather_.rows, gather_.summands++, weight});
  };
  if (coordinates_.combinations.empty()) {
    keep(part.actions, part.weight);
    return;
  }
  Vector x = Vector::Zero(inputs.size());
  Vector t = x;
  for (Index i = 0; i < inputs.size(); ++i) {
    if (part.actions[i].kind != Action::Kind::at) continue;
    x[i] = part.actions[i].from;
    t[i] = inputs.law(i).standardise(x[i]);
  }
  for (const Draft& draft : through_combinations(part, x, t)) keep(draft.actions, draft.weight);
}

// Each derivative in an input either stays there, or passes to a combination that holds the input.
std::vector<Summands::Draft> Summands::through_combinations(const Functional::Part& part,
                                                            const Vector& x,
                                                            const Vector& t) const {
  const Inputs& inputs = coordinates_.inputs;
  std::vector<Draft> drafts{{part.actions, part.weight}};
  for (const Combination& combination : coordinates_.combinations)
    drafts[0].actions.push_back(Action::at(combined(combination, x.data(), t.data())));
  for (Index i = 0; i < inputs.size(); ++i) {
    const int order = part.actions[i].order;
    for (int step = 0; step < order; ++step) {
      const std::size_t count = drafts.size();
      for (Index k = 0; k < coordinates_.size() - inputs.size(); ++k) {
        const Combination& combination = coordinates_.combinations[k];
        if (combination.weights[i] == 0 || !is_used_[inputs.size() + k] ||
            is_held(combination, x.data(), t.data()))
          continue;
        require(order == 1 || !combination.standard || stretch_of(inputs.law(i)) == Stretch::linear,
                "a ridge model has only first derivatives in '", inputs.name(i),
                "', which it takes in its logarithm or its normal score");
        require(drafts.size() < 20'000,
                "this derivative is of too high an order for a ridge model");
        for (std::size_t d = 0; d < count; ++d) {
          Draft draft = drafts[d];
          --draft.actions[i].order;
          ++draft.actions[inputs.size() + k].order;
          draft.weight *= combination.weights[i] *
                          (combination.standard ? inputs.law(i).standard_slope(x[i]) : 1);

          drafts.push_back(std::move(draft));
        }
      }
    }
  }
  return drafts;
}

Matrix Summands::table(const FactorLayout& layout) const {
  Matrix out(size(), layout.size());
  for (std::size_t k = 0; k < used_.size(); ++k) {
    const Law& law = coordinates_.law(used_[k]);
    const auto column = static_cast<Index>(k);
    const Recurrence recurrence = law.recurrence(layout.top(column));
    auto block = out.middleCols(layout.first(column), layout.top(column));
    for (Index summand = 0; summand < size(); ++summand) {
      const Action& now = action(summand, k);
      // A run's gradient is many summands in a row that mostly do the same.
      if (const Action& last = action(std::max<Index>(summand - 1, 0), k);
          summand > 0 && now.kind == last.kind && now.order == last.order &&
          now.from == last.from && now.to == last.to) {
        block.row(summand) = block.row(summand - 1);
        continue;
      }

      block.row(summand) = responses(law, coordinates_.bend(used_[k]), recurrence, now);
    }
  }
  return out;
}

Matrix Summands::constants() const {
  return Matrix::NullaryExpr(size(), static_cast<Index>(used_.size()), [&](Index summand, Index k) {
    return action(summand, k).order == 0 ? 1.0 : 0.0;
  });
}

Matrix Summands::of_bumps(const Bumps& bumps) const {
  Matrix out = Matrix::Zero(bumps.size(), size());
  Eigen::ArrayXXd widths(bumps.size(), 3);
  for (Index summand = 0; summand < size(); ++summand) {
    const auto derives = [](const Action& one) { return one.order > 0; };
    auto outside = std::count_if(&action(summand, 0), &action(summand, 0) + used_.size(), derives);
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(bumps.size());
    widths.setOnes();
    for (Index k = 0; k < bumps.lengths.size(); ++k) {
      const Action& now = action(summand, bumps.coordinates[k]);
      const Law& law = coordinates_.law(bumps.coordinates[k]);
      const double precision = std::pow(bumps.lengths[k], -2);
      const bool at_point = now.kind == Action::Kind::at;
      if (at_point)
        squares += precision * (bumps.centres.col(k).array() - law.standardise(now.from)).square();
      for (Index width = 0; width < 3 && (!at_point || derives(now)); ++width)
        widths.col(width) *=
            gaussian_responses(law, bumps.centres.col(k), bump_precisions[width] * precision, now);
      outside -= derives(now) ? 1 : 0;
    }
    Eigen::ArrayXd gaussian = (-squares.min(80.0) / 2).exp();
    for (Index width = 0; width < 3 && outside == 0; ++width) {
      out.col(summand).array() += bumps.weights[width] * gaussian * widths.col(width);
      gaussian = gaussian.square().square().max(1e-18);
    }
  }
  return out.transpose();
}

Matrix design_of(const Basis& basis, const std::vector<Functional>& functionals,
                 const Execution& execution) {
  const IndexSet& terms = basis.terms();
  const Coordinates coordinates = Coordinates::of(basis);
  const std::vector<bool> entangled = entangled_inputs(coordinates);
  const FactorLayout layout(terms.top_degrees());
  Matrix design(functionals.size(), basis.size());
  parallel_ranges(design.rows(), 128, execution, [&](Index first, Index count) {
    std::vector<Functional> rows;
    for (Index k = first; k < first + count; ++k)
      rows.push_back(separable(basis.inputs(), functionals[k], entangled));
    const Summands summands(coordinates, natural_order(coordinates.size()), rows);
    const std::vector<Gather::Entry>& entries = summands.gather().entries;
    auto block = design.middleRows(first, count);
    block.setZero();
    const Eigen::ArrayXXd table = summands.table(layout);
    const Eigen::ArrayXXd derived = 1 - summands.constants().array();
    const Eigen::ArrayXd needed = derived.rowwise().sum();
    Eigen::ArrayXd product(summands.size());
    Eigen::ArrayXd held(summands.size());
    for (Index j = 0; j < terms.size(); ++j) {
      product.setOnes();
      held.setZero();
      for (const Factor factor : terms[j]) {
        product *= table.col(layout.position(factor));
        held += derived.col(factor.input);
      }
      // A term that lacks an input has no slope in it.
      for (const Gather::Entry& entry : entries) {
        if (held[entry.summand] == needed[entry.summand])
          block(entry.row, j) += entry.weight * product[entry.summand];
      }
    }
    Index column = terms.size();
    for (const Bumps& bumps : basis.bumps()) {
      block.middleCols(column, bumps.size()) =
          summands.gather().columns(summands.of_bumps(bumps).transpose()).transpose();
      column += bumps.size();
    }
  });
  return design;
}

}  // namespace bayeschaos
