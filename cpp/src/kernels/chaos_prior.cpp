#include "kernels/chaos_prior.hpp"

#include <algorithm>

#include "kernels/chaos.hpp"
#include "kernels/product_kernel.hpp"
#include "kernels/row_table.hpp"
#include "kernels/slope_kernel.hpp"
#include "kernels/tails.hpp"
#include "kernels/terms.hpp"
#include "kernels/white.hpp"

namespace bayeschaos {
namespace {

// Over every term, through the product kernel.
class ProductWork final : public Contribution {
 public:
  ProductWork(const ChaosPrior& prior, const Rows& rows, const Execution& execution)
      : prior_(prior), rows_(rows), execution_(execution) {}

  void add(const Vector& z, double variance, Sum& sum) override {
    unit_ = prior_.spectrum.decode(z);
    spectrum_ = unit_.scaled(variance);
    if (!table_ || learns_map())
      table_ = std::make_unique<RowTable>(rows_, prior_.map.decode(z.tail(prior_.map.size())),
                                          unit_.layout, learns_map());
    if (rows_.values_only()) {
      covariance(spectrum_, table_->table(), between_, execution_);
      sum.take(between_);
    } else if (table_->of_points().size() > 0) {
      slope_covariance(spectrum_, rows_, table_->of_points(), between_);
      sum.take(between_);
    } else {
      between_ = summand_covariance(spectrum_, tables(), execution_);
      Matrix lower = table_->to_rows(between_);
      sum.take(lower);
    }
  }

  double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
    SpectrumGradient by;
    if (rows_.values_only() && !learns_map()) {
      by = covariance_gradient(spectrum_, table_->table(), adjoint.lower, execution_);
    } else if (table_->of_points().size() > 0) {
      by = slope_covariance_gradient(spectrum_, rows_, table_->of_points(), adjoint.lower);
    } else {
      const SummandGradient both = summand_covariance_gradient(
          spectrum_, tables(), table_->to_summands(adjoint.symmetric()), learns_map(), execution_);
      by = both.spectrum;
      if (const Index size = prior_.map.size(); size > 0)
        by_z.tail(size) += prior_.map.pull_back(
            z.tail(size), table_->map_gradient(both.by_left * spectrum_.factor.asDiagonal(),
                                               adjoint.symmetric(), between_));
    }
    by_z.head(prior_.spectrum.size()) += prior_.spectrum.pull_back(z, unit_, by);
    return by.tail(unit_.layout.inputs() + 1).sum();
  }

 private:
  bool learns_map() const { return prior_.map.size() > 0; }
  SummandTables tables() const { return {table_->table(), table_->table(), table_->constants()}; }

  const ChaosPrior& prior_;
  const Rows& rows_;
  Execution execution_;
  Spectrum unit_;
  Spectrum spectrum_;
  std::unique_ptr<RowTable> table_;
  Matrix between_;
};

// Over the terms of a fixed basis.
class ListedWork final : public Contribution {
 public:
  ListedWork(const SpectrumPrior& prior, const IndexSet& terms, Matrix design)
      : prior_(prior), terms_(terms), design_(std::move(design)) {}

  void add(const Vector& z, double variance, Sum& sum) override {
    unit_ = prior_.decode(z);
    sum.blocks.push_back(block_ = {&design_, variance * unit_.variances(terms_)});
  }

  double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
    const Vector by_term = adjoint.of(block_);
    by_z += prior_.pull_back(z, unit_, spectrum_gradient(unit_.layout, terms_, by_term));
    return by_term.sum();
  }

 private:
  const SpectrumPrior& prior_;
  const IndexSet& terms_;
  Matrix design_;
  Spectrum unit_;
  FeatureBlock block_{};
};

// The slope of a bent coordinate's tails is as uncertain as its curvature is large, so far as the
// bend has taken that slope away; but no steeper than would give the whole output its spread.
void add_tails(const Inputs& inputs, const Spectrum& spectrum, const InputMap& map,
               const DrawNumber& number, Parts& parts) {
  const Vector curved = spectrum.variances_from(2);
  std::vector<Index> open;
  Vector variances(curved.size());
  const Matrix directions =
      map.mixes() ? map.directions : Matrix::Identity(inputs.size(), inputs.size());
  for (Index k = 0; k < curved.size(); ++k) {
    double unbounded = 0;
    for (Index i = 0; i < inputs.size(); ++i)
      unbounded += is_unbounded(inputs.law(i)) ? std::pow(directions(i, k), 2) : 0;
    variances[k] = std::pow(std::tanh(2 * map.bend(k) / map.width), 4);
    if (unbounded > 0.1 && map.bend(k) > 0) open.push_back(k);
  }
  if (open.empty()) return;
  variances.array() *= curved.array().min(0.5 / number.scale());
  parts.kernels.push_back(tails_kernel(directions(Eigen::indexing::all, open), variances(open)));
}

}  // namespace

std::shared_ptr<ChaosPrior> ChaosPrior::with_degrees(const std::vector<int>& tops) const {
  auto raised = std::make_shared<ChaosPrior>(*this);
  std::vector<int> allowed = aliasing ? aliasing->allowed(tops) : tops;
  for (const Index i : spectrum.shape().unordered) allowed[i] = spectrum.layout().top(i);
  raised->spectrum = {allowed, spectrum.shape()};
  return raised;
}

double ChaosPrior::next_share(const Vector& z, Index rows) const {
  const Spectrum unit = spectrum.decode(z);
  Vector variances = unit.variances(unit.leading_terms(rows, 0));
  std::sort(variances.begin(), variances.end(), std::greater<>());
  return rows <= variances.size() ? variances[rows - 1] : 0;
}

std::vector<int> ChaosPrior::visible_degrees(const Vector& z, double variance, double unexplained,
                                             Index rows) const {
  const Spectrum scaled = spectrum.decode(z).scaled(variance);
  const Vector masses = scaled.masses();
  const Vector shares = scaled.variances_from(1);
  const double visible =
      std::max({variance * next_share(z, rows), unexplained / static_cast<double>(rows), 1e-15});
  std::vector<int> tops = scaled.layout.top_degrees();
  for (Index i = 0; i < masses.size(); ++i) {
    // Beside other inputs that matter, a degree near the number of rows would fit any one of them.
    const Index room = masses.size() == 1                      ? rows
                       : shares[i] > (1 - 1e-5) * shares.sum() ? rows / 2
                                                               : rows / 3;
    if (tops[i] < 2 || tops[i] >= room) continue;
    const double highest = scaled.factor.segment(scaled.layout.first(i + 1) - 2, 2).maxCoeff();
    if (highest / masses[i] * shares[i] > 0.1 * visible)
      tops[i] = std::min(tops[i] * 3 / 2 + 2, highest_degree);
  }
  return tops;
}

Vector ChaosPrior::start(Start kind) const {
  return dense::stacked(spectrum.start(kind), map.start());
}

// A map of another size starts afresh.
Vector ChaosPrior::carry_over(const Hyperprior& other, const Vector& z) const {
  const auto* old = dynamic_cast<const ChaosPrior*>(&other);
  Vector carried = start(Start::smooth);
  if (old == nullptr || old->spectrum.layout().inputs() != spectrum.layout().inputs())
    return carried;
  carried.head(spectrum.size()) = spectrum.carry_over(old->spectrum, z);
  if (old->map.size() == map.size()) carried.tail(map.size()) = z.tail(map.size());
  return carried;
}

Vector ChaosPrior::step_scales() const {
  return dense::stacked<Vector>(spectrum.step_scales(), Vector::Zero(map.size()));
}

double ChaosPrior::penalty(const Vector& z, VectorRef by_z) const {
  return map.penalty(z.tail(map.size()), by_z.tail(map.size()));
}

double ChaosPrior::cost() const {
  if (terms && map.size() == 0) return 0;
  return (map.size() > 0 ? 3 : 1.5) *
         (spectrum.layout().size() + 4 * static_cast<double>(spectrum.layout().inputs()));
}

std::unique_ptr<Contribution> ChaosPrior::contribution(const Data& /*data*/, const Rows& rows,
                                                       const Execution& execution) const {
  if (!terms || map.size() > 0) return std::make_unique<ProductWork>(*this, rows, execution);
  return std::make_unique<ListedWork>(spectrum, *terms,
                                      rows.design(map.base.basis(inputs, *terms), execution));
}

void ChaosPrior::decode(const Vector& z, double variance, const DrawNumber* number,
                        Parts& parts) const {
  Spectrum unit = spectrum.decode(z);
  if (aliasing && number != nullptr) aliasing->add_unseen(unit, !terms, *number);
  InputMap decoded = map.decode(z.tail(map.size()));
  if (!terms) {
    if (number != nullptr && decoded.bends.size() > 0)
      add_tails(inputs, unit.scaled(variance), decoded, *number, parts);
    parts.kernels.push_back(
        std::make_shared<ChaosKernel>(unit.scaled(variance), std::move(decoded)));
    return;
  }
  const Vector variances = variance * unit.variances(*terms);
  parts.kernels.push_back(terms_kernel(decoded.basis(inputs, *terms), variances));
  // A map is learned over every term, and those outside the basis are then more remainder.
  if (map.size() > 0)
    parts.kernels.push_back(white_kernel(std::max(0.0, variance - variances.sum())));
}

}  // namespace bayeschaos
