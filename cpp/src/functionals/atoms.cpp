#include "functionals/atoms.hpp"

#include <algorithm>

#include "basis/ranking.hpp"
#include "functionals/responses.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {

Atoms::Atoms(Coordinates coordinates, std::vector<Index> used, const Functional* first, Index count)
    : coordinates_(std::move(coordinates)), used_(std::move(used)), is_used_(coordinates_.size()) {
  for (const Index k : used_) is_used_[k] = true;
  for (const Functional* functional = first; functional != first + count; ++functional) {
    for (const Functional::Part& part : functional->parts) add(part);
    one_each_ = one_each_ && size() == starts_.back() + 1;
    starts_.push_back(size());
  }
}

void Atoms::add(const Functional::Part& part) {
  const Inputs& inputs = coordinates_.inputs;
  const auto keep = [&](const std::vector<Action>& actions, double weight) {
    for (Index k = 0; k < coordinates_.size(); ++k) {
      if (actions[k].order > 0 && !is_used_[k]) return false;
    }
    for (const Index k : used_) actions_.push_back(actions[k]);
    weights_.push_back(weight);
    return true;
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
  for (Draft& draft : through_combinations(part, x, t)) {
    if (!keep(draft.actions, draft.weight)) continue;
    standard_.push_back(t);
    links_.push_back(std::move(draft.links));
  }
}

// Each derivative in an input either stays there, or passes to a combination that holds the input.
std::vector<Atoms::Draft> Atoms::through_combinations(const Functional::Part& part, const Vector& x,
                                                      const Vector& t) const {
  const Inputs& inputs = coordinates_.inputs;
  std::vector<Draft> drafts{{part.actions, part.weight, {}}};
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
          draft.links.emplace_back(i, k);
          drafts.push_back(std::move(draft));
        }
      }
    }
  }
  return drafts;
}

Matrix Atoms::table(const FactorLayout& layout, int more) const {
  Matrix out(size(), layout.size());
  for (std::size_t k = 0; k < used_.size(); ++k) {
    const Law& law = coordinates_.law(used_[k]);
    const auto column = static_cast<Index>(k);
    const Recurrence recurrence = law.recurrence(layout.top(column));
    auto block = out.middleCols(layout.first(column), layout.top(column));
    for (Index atom = 0; atom < size(); ++atom) {
      Action now = action(atom, k);
      // A run's gradient is many atoms in a row that mostly do the same.
      if (const Action& last = action(std::max<Index>(atom - 1, 0), k);
          atom > 0 && now.kind == last.kind && now.order == last.order && now.from == last.from &&
          now.to == last.to) {
        block.row(atom) = block.row(atom - 1);
        continue;
      }
      now.order += more;
      block.row(atom) = responses(law, recurrence, now);
    }
  }
  return out;
}

Matrix Atoms::constants() const {
  return Matrix::NullaryExpr(size(), static_cast<Index>(used_.size()), [&](Index atom, Index k) {
    return action(atom, k).order == 0 ? 1.0 : 0.0;
  });
}

Matrix Atoms::gather(const Matrix& by_atom) const {
  if (one_each_) return Vector::Map(weights_.data(), size()).asDiagonal() * by_atom;
  Matrix out = Matrix::Zero(functionals(), by_atom.cols());
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index row = 0; row < out.rows(); ++row) {
      for (Index atom = starts_[row]; atom < starts_[row + 1]; ++atom)
        out(row, j) += weights_[atom] * by_atom(atom, j);
    }
  }
  return out;
}

Matrix Atoms::scatter(const Matrix& by_functional) const {
  Matrix out(size(), by_functional.cols());
  for (Index j = 0; j < out.cols(); ++j) {
    for (Index row = 0; row < functionals(); ++row) {
      for (Index atom = starts_[row]; atom < starts_[row + 1]; ++atom)
        out(atom, j) = weights_[atom] * by_functional(row, j);
    }
  }
  return out;
}

void Atoms::weigh_both(Matrix& square) const {
  const auto weights = Vector::Map(weights_.data(), size()).array();
  for (Index j = 0; j < size(); ++j) square.col(j).array() *= weights[j] * weights;
}

Matrix Atoms::gather_both(Matrix between_atoms) const {
  if (!one_each_) return gather(gather(between_atoms).transpose());
  weigh_both(between_atoms);
  return between_atoms;
}

Matrix Atoms::scatter_both(Matrix between_functionals) const {
  if (!one_each_) return scatter(scatter(between_functionals).transpose());
  weigh_both(between_functionals);
  return between_functionals;
}

Matrix Atoms::direction_gradient(const Matrix& by_place, const Vector& by_log_weight) const {
  Matrix gradient = Matrix::Zero(coordinates_.inputs.size(), by_place.cols());
  for (Index atom = 0; atom < size(); ++atom) {
    gradient += standard_[atom].lazyProduct(by_place.row(atom));
    for (const auto& [input, k] : links_[atom])
      gradient(input, k) += by_log_weight[atom] / coordinates_.combinations[k].weights[input];
  }
  return gradient;
}

Matrix design_of(const Basis& basis, const std::vector<Functional>& functionals,
                 const Execution& execution) {
  const IndexSet& terms = basis.terms();
  const Coordinates coordinates = Coordinates::of(basis);
  const std::vector<bool> entangled = entangled_inputs(coordinates);
  const FactorLayout layout(terms.top_degrees());
  Matrix design(functionals.size(), terms.size());
  parallel_ranges(design.rows(), 128, execution, [&](Index first, Index count) {
    std::vector<Functional> rows;
    for (Index k = first; k < first + count; ++k)
      rows.push_back(separable(basis.inputs(), functionals[k], entangled));
    const Atoms atoms(coordinates, natural_order(coordinates.size()), rows.data(), count);
    const Eigen::ArrayXXd table = atoms.table(layout);
    const Eigen::ArrayXXd derived = 1 - atoms.constants().array();
    const Eigen::ArrayXd needed = derived.rowwise().sum();
    Eigen::ArrayXd product(atoms.size());
    Eigen::ArrayXd held(atoms.size());
    for (Index j = 0; j < terms.size(); ++j) {
      product.setOnes();
      held.setZero();
      for (const Factor factor : terms[j]) {
        product *= table.col(layout.position(factor));
        held += derived.col(factor.input);
      }
      // A term that lacks an input has no slope in it.
      design.col(j).segment(first, count) = atoms.gather((held == needed).select(product, 0));
    }
  });
  return design;
}

}  // namespace bayeschaos
