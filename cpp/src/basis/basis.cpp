#include "bayeschaos/basis.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "basis/bumps.hpp"
#include "basis/ranking.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

using simd::block_points;
using Step = simd::HornerStep;

// Terms that start with the same factors share them, so each costs about one multiply-add.
std::vector<Step> horner_steps(const IndexSet& terms, const FactorLayout& layout) {
  std::vector<Step> steps;
  std::vector<int> path;
  const auto close_to = [&](std::size_t depth) {
    for (; path.size() > depth; path.pop_back()) {
      if (steps.back().kind == Step::open) {
        steps.back().kind = Step::leaf;
      } else {
        steps.push_back({Step::close, path.back(), 0});
      }
    }
  };
  for (const Index index : lexical_order(terms)) {
    const Term term = terms[index];
    const Factor* factor = term.begin();
    std::size_t shared = 0;
    for (; shared < path.size() && path[shared] == layout.position(*factor); ++factor) ++shared;
    close_to(shared);
    for (; factor != term.end(); ++factor) {
      path.push_back(layout.position(*factor));
      steps.push_back(
          {Step::open, path.back(), factor + 1 == term.end() ? static_cast<int>(index) : -1});
    }
  }
  close_to(0);
  return steps;
}

// Enough points in a task to pay for starting a thread.
Index grain(Index terms) { return block_points * std::clamp<Index>(64'000 / (terms + 1), 1, 64); }

// Bumps read their coordinates from the first degree.
FactorLayout layout_of(const IndexSet& terms, const std::vector<Bumps>& all) {
  std::vector<int> tops = terms.top_degrees();
  for (const Bumps& bumps : all) {
    const auto count = static_cast<Index>(bumps.coordinates.size());
    require(count > 0 && bumps.size() > 0 && bumps.centres.cols() == count &&
                bumps.lengths.size() == count && bumps.centres.allFinite() &&
                bumps.lengths.allFinite() && bumps.lengths.minCoeff() > 0,
            "bumps need finite centres, and a positive length in each of their coordinates");
    for (const Index k : bumps.coordinates) {
      require(k >= 0 && k < terms.inputs(), "bumps are in coordinate ", k, " of ", terms.inputs());
      tops[k] = std::max(tops[k], 1);
    }
  }
  return FactorLayout(tops);
}

}  // namespace

struct Basis::Plan {
  Plan(const Inputs& inputs, IndexSet set, std::vector<Combination> combinations,
       std::vector<Bumps> all)
      : terms(std::move(set)),
        bumps(std::move(all)),
        factors(inputs, layout_of(terms, bumps), std::move(combinations)),
        size(terms.size()) {
    for (const Bumps& block : bumps) size += bump_plans.emplace_back(block, factors).size();
    for (Index j = 0; j < terms.size(); ++j) {
      for (const Factor factor : terms[j]) positions.push_back(factors.layout().position(factor));
      starts.push_back(static_cast<int>(positions.size()));
      top_order = std::max(top_order, terms[j].order());
    }
  }

  // Many bases are built only for a design matrix, so the sorting waits until it is needed.
  const std::vector<Step>& steps() const {
    std::call_once(steps_once, [&] { steps_cache = horner_steps(terms, factors.layout()); });
    return steps_cache;
  }

  void multiply_out(const Matrix& table, dense::MatrixRef design) const {
    simd::kernels().multiply_out(table.data(), table.rows(), positions.data(), starts.data(),
                                 dense::target(design.leftCols(terms.size())));
    fill_bumps(table, design.rightCols(size - terms.size()));
  }

  void fill_bumps(const Matrix& table, dense::MatrixRef design) const {
    Index first = 0;
    for (const BumpPlan& plan : bump_plans) {
      plan.fill(table, design.middleCols(first, plan.size()));
      first += plan.size();
    }
  }

  // Into zeros, from one block's table. A design matrix pays for itself only over several
  // polynomials.
  void combine(const Matrix& table, const Matrix& coefficients, dense::MatrixRef values) const {
    if (coefficients.cols() > 4) {
      Matrix design(values.rows(), size);
      multiply_out(table, design);
      simd::kernels().add_product(dense::target(values), 1, dense::View(design).strided,
                                  dense::View(coefficients).strided, size, false);
      return;
    }
    Matrix work(block_points, top_order + 1);
    for (Index k = 0; k < coefficients.cols(); ++k) {
      simd::kernels().horner(steps().data(), static_cast<Index>(steps().size()),
                             coefficients.col(k).data(), table.data(), work.data() + block_points,
                             work.data());
      values.col(k) = work.col(0).head(values.rows());
    }
    if (bumps.empty()) return;
    Matrix design(values.rows(), size - terms.size());
    fill_bumps(table, design);
    for (Index k = 0; k < coefficients.cols(); ++k)
      values.col(k) += dense::product(design, coefficients.col(k).tail(design.cols()));
  }

  double at(const Vector& coefficients, Index row, const double* x, double* gradient) const {
    const Inputs& inputs = factors.inputs();
    if (gradient == nullptr || terms.inputs() == inputs.size())
      return in_coordinates(coefficients, row, x, gradient);
    auto* slopes = static_cast<double*>(__builtin_alloca(terms.inputs() * sizeof(double)));
    const double value = in_coordinates(coefficients, row, x, slopes);
    for (Index i = 0; i < inputs.size(); ++i) {
      const double stretch = inputs.law(i).standard_slope(x[i]);
      const double* slope = slopes + inputs.size();
      gradient[i] = slopes[i];
      for (const Combination& combination : factors.coordinates().combinations)
        gradient[i] += *slope++ * combination.weights[i] * (combination.standard ? stretch : 1);
    }
    return value;
  }

  double in_coordinates(const Vector& coefficients, Index row, const double* x,
                        double* gradient) const {
    const std::size_t count = factors.layout().size();
    auto* values = static_cast<double*>(__builtin_alloca((2 * count + 1) * sizeof(double)));
    double* slopes = values + count;
    factors.differentiate(row, x, values, slopes);
    const bool by_lanes = gradient != nullptr && terms.size() > 4 * block_points && count <= 256;
    double sum = by_lanes ? in_lanes(coefficients, values, slopes, gradient)
                          : term_by_term(coefficients, values, slopes, gradient);
    const double* next = coefficients.data() + terms.size();
    for (const BumpPlan& plan : bump_plans) {
      sum += plan.at(next, values, slopes, gradient);
      next += plan.size();
    }
    return sum;
  }

  // Horner's rule on a block of copies of the point. In each but the first, one coordinate's
  // polynomials are their slopes, magnified until the terms without them vanish in comparison.
  double in_lanes(const Vector& coefficients, const double* values, const double* slopes,
                  double* gradient) const {
    constexpr double magnified = 0x1p120;
    const FactorLayout& layout = factors.layout();
    auto* table = static_cast<double*>(
        __builtin_alloca((layout.size() + top_order + 1) * block_points * sizeof(double)));
    double* sums = table + layout.size() * block_points;
    double value = 0;
    for (Index first = 0; first < layout.inputs(); first += block_points - 1) {
      const Index count = std::min(block_points - 1, layout.inputs() - first);
      for (Index n = 0; n < layout.size(); ++n)
        std::fill_n(table + n * block_points, block_points, values[n]);
      for (Index k = 0; k < count; ++k) {
        for (Index n = layout.first(first + k); n < layout.first(first + k + 1); ++n)
          table[n * block_points + 1 + k] = magnified * slopes[n];
      }
      simd::kernels().horner(steps().data(), static_cast<Index>(steps().size()),
                             coefficients.data(), table, sums + block_points, sums);
      value = sums[0];
      for (Index k = 0; k < count; ++k) gradient[first + k] = (sums[1 + k] - value) / magnified;
    }
    return value;
  }

  double term_by_term(const Vector& coefficients, const double* values, const double* slopes,
                      double* gradient) const {
    if (gradient != nullptr) std::fill_n(gradient, terms.inputs(), 0.0);
    double sum = 0;
    for (Index j = 1; j < terms.size(); ++j) {
      double before = coefficients[j];
      const Factor* factor = terms[j].begin();
      for (int k = starts[j]; k < starts[j + 1]; ++k, ++factor) {
        if (gradient != nullptr) {
          double slope = before * slopes[positions[k]];
          for (int later = k + 1; later < starts[j + 1]; ++later) slope *= values[positions[later]];
          gradient[factor->input] += slope;
        }
        before *= values[positions[k]];
      }
      sum += before;
    }
    return coefficients[0] + sum;
  }

  void check(Index coefficients, const PointsRef& x) const {
    require(coefficients == size, "there are ", coefficients, " coefficients for ", size, " terms");
    factors.inputs().check_shape(x);
  }

  IndexSet terms;
  std::vector<Bumps> bumps;
  Factors factors;
  Index size;
  std::vector<BumpPlan> bump_plans;
  std::vector<int> positions;
  std::vector<int> starts{0};
  Index top_order = 0;
  mutable std::once_flag steps_once;
  mutable std::vector<Step> steps_cache;
};

Basis::Basis(const Inputs& inputs, IndexSet terms, std::vector<Combination> combinations,
             std::vector<Bumps> bumps) {
  const Index size = inputs.size() + static_cast<Index>(combinations.size());
  require(terms.inputs() == size, "the terms are for ", terms.inputs(), " inputs, but there are ",
          size);
  for (const Combination& combination : combinations) {
    require(combination.weights.size() == inputs.size() && combination.weights.allFinite(),
            "a combination needs a finite weight for each of the ", inputs.size(), " inputs");
    if (const std::optional<Gate>& gate = combination.gate) check_gate(*gate, inputs.size());
  }
  plan_ = std::make_shared<const Plan>(inputs, std::move(terms), std::move(combinations),
                                       std::move(bumps));
}

const std::vector<Combination>& Basis::combinations() const {
  return plan_->factors.coordinates().combinations;
}

const std::vector<Bumps>& Basis::bumps() const { return plan_->bumps; }

Index Basis::size() const { return plan_->size; }

const Inputs& Basis::inputs() const { return plan_->factors.inputs(); }

const IndexSet& Basis::terms() const { return plan_->terms; }

Matrix Basis::design(const PointsRef& x, const Execution& execution) const {
  inputs().check_shape(x);
  Matrix design = dense::fresh(x.rows(), size());
  parallel_ranges(x.rows(), 1024, execution, [&](Index first, Index count) {
    Matrix table(count, plan_->factors.layout().size());
    plan_->factors.tabulate(x, first, table);
    plan_->multiply_out(table, design.middleRows(first, count));
  });
  return design;
}

Matrix Basis::evaluate(const Matrix& coefficients, const PointsRef& x,
                       const Execution& execution) const {
  plan_->check(coefficients.rows(), x);
  Matrix values = Matrix::Zero(x.rows(), coefficients.cols());
  parallel_ranges(x.rows(), grain(coefficients.size()), execution, [&](Index first, Index count) {
    Matrix table = Matrix::Zero(block_points, plan_->factors.layout().size());
    for (Index start = first; start < first + count; start += block_points) {
      const Index rows = std::min(block_points, first + count - start);
      plan_->factors.tabulate(x, start, table.topRows(rows));
      plan_->combine(table, coefficients, values.middleRows(start, rows));
    }
  });
  return values;
}

Points Basis::gradient(const Vector& coefficients, const PointsRef& x,
                       const Execution& execution) const {
  plan_->check(coefficients.size(), x);
  Points gradient(x.rows(), x.cols());
  parallel_ranges(x.rows(), grain(size()), execution, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      plan_->at(coefficients, row, x.row(row).data(), gradient.row(row).data());
    }
  });
  return gradient;
}

double Basis::evaluate_at(const Vector& coefficients, const double* x, double* gradient) const {
  require(coefficients.size() == size(), "there are ", coefficients.size(), " coefficients for ",
          size(), " terms");
  return plan_->at(coefficients, 0, x, gradient);
}

}  // namespace bayeschaos
