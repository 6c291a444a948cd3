#include "kernels/inherited.hpp"

#include "kernels/kinds.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

class InheritedKernel final : public Kernel {
 public:
  static constexpr const char* name = "inherited";

  InheritedKernel(double factor, double spread) : factor_(factor), spread_(spread) {}

  std::vector<Features> features(const Rows& rows, Listing) const override {
    require(rows.inherited != nullptr, "there is nothing to inherit from");
    const InheritedRows& at = *rows.inherited;
    Features errors = at.belief->errors;
    errors.std *= std::abs(factor_);
    errors.rest *= factor_ * factor_;
    errors.at_rows = at.errors;
    errors.rest_at_rows = factor_ * factor_ * at.rest;
    Features variation{at.belief->basis,
                       Vector::Constant(1, spread_ * std::abs(factor_)),
                       at.belief->variation,
                       factor_,
                       0,
                       at.variation};
    variation.is_factor = true;
    return {errors, variation};
  }

  bool shared() const override { return false; }
  std::string tag() const override { return name; }
  void write(Writer& out) const override { out.matrix(Eigen::Vector2d(factor_, spread_)); }

 private:
  double factor_;
  double spread_;
};

// Two simulators of one quantity are expected to have a scale near 1. If their spreads are too
// unlike for that, they are in other units, and even the sign is open. The curve is flat at 0, so
// that a useless simulator can be switched off altogether.
class FactorPrior final : public Hyperprior {
 public:
  explicit FactorPrior(double fixed) : natural_(fixed) {}

  FactorPrior(double natural, double scale, bool opposed)
      : natural_(natural),
        learned_(true),
        shift_(std::exp(-std::pow(std::log(scale) / 1.5, 2))),
        opposed_(opposed) {}

  Index size() const override { return learned_ ? 1 : 0; }
  Vector step_scales() const override { return Vector::Zero(size()); }

  Vector start(Start kind) const override {
    return Vector::Constant(size(),
                            (opposed_ ? -1 : 1) * (kind == Start::rough ? 0.2 : 1.2) - shift_);
  }

  void decode(const Vector& z, double, const DrawNumber*, Parts& parts) const override {
    parts.kernels.push_back(inherited_kernel(factor_at(z)[0], spread()));
  }

  std::unique_ptr<Contribution> contribution(const Data&, const Rows& rows,
                                             const Execution&) const override {
    return std::make_unique<Work>(*this, rows);
  }

 private:
  // The runs may fix the factor to many digits. That is left to the conditioning, which unlike the
  // sampler does not mind.
  double spread() const { return learned_ ? 0.12 : 0; }

  // And its derivative.
  Eigen::Vector2d factor_at(const Vector& z) const {
    if (!learned_) return {natural_, 0};
    const double w = z[0] + shift_;
    const double gate = std::pow(w, 4) / (std::pow(w, 4) + 0.5);
    return {natural_ * w * gate, natural_ * gate * (5 - 4 * gate)};
  }

  struct Work final : Contribution {
    Work(const FactorPrior& prior, const Rows& rows)
        : prior(prior), at(*rows.inherited), design(rows.size(), at.belief->errors.std.size() + 1) {
      design << inherited_errors(rows), prior.spread() * *at.variation;
      if (design.rows() <= 2000) outer = dense::product(design, design.transpose());
    }

    void add(const Vector& z, double, Sum& sum) override {
      factor = prior.factor_at(z);
      const double square = factor[0] * factor[0];
      sum.blocks.push_back(block = {&design, Vector::Constant(design.cols(), square),
                                    outer.size() > 0 ? &outer : nullptr});
      sum.diagonal += square * at.rest;
      sum.mean += factor[0] * *at.variation;
    }

    double pull_back(const Vector&, Adjoint& adjoint, VectorRef by_z) override {
      if (!prior.learned_ || factor[0] == 0) return 0;
      by_z[0] += factor[1] * (2 * adjoint.of(block).sum() / factor[0] +
                              2 * factor[0] * adjoint.diagonal.dot(at.rest) -
                              adjoint.residuals.col(0).dot(at.variation->col(0)));
      return 0;
    }

    const FactorPrior& prior;
    const InheritedRows& at;
    Matrix design;
    Matrix outer;
    Eigen::Vector2d factor;
    FeatureBlock block{};
  };

  double natural_;  // The factor at which the belief varies as much as the runs do.
  bool learned_ = false;
  double shift_ = 0;
  bool opposed_ = false;
};

}  // namespace

Inherited::Inherited(const Polynomial& mean, Features errors,
                     std::function<std::optional<double>(const Vector&)> known_at)
    : basis(mean.basis),
      centre(mean.coefficients[0]),
      errors(std::move(errors)),
      known_at(std::move(known_at)) {
  Matrix rest = mean.coefficients;
  rest(0, 0) = 0;
  const Points x =
      basis.inputs().from_scores(Random(0, Stream::points).normals(1024, basis.inputs().size()));
  const Vector values = basis.evaluate(rest, x, {1});
  // The constant is the mean only in an orthonormal basis.
  if (!basis.orthonormal()) rest(0, 0) = -values.mean();
  centre -= rest(0, 0);
  variation = std::make_shared<const Matrix>(std::move(rest));
  spread = dense::length(values.array() - values.mean()) / std::sqrt(values.size());
}

void attach(Rows& rows, std::shared_ptr<const Inherited> belief) {
  if (!belief) return;
  Matrix variation = rows.of(belief->basis, *belief->variation);
  const bool kept = belief->known_at || belief->errors.root;
  Matrix errors = kept ? rows.design(belief->errors.basis) : Matrix();
  if (belief->errors.root) errors = belief->errors.of_weights(errors);
  Vector rest = belief->errors.rest * rows.roughness();
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.input[row] >= 0) rest[row] = 0;  // The gradients' learned error holds it.
    if (rows.input[row] != Rows::value || !belief->known_at) continue;
    // Where both simulators were run, their difference is seen with no error at all.
    if (const std::optional<double> known = belief->known_at(rows.x.row(rows.place[row]))) {
      variation(row, 0) = *known - belief->centre;
      errors.row(row).setZero();
      rest[row] = 0;
    }
  }
  rows.inherited = std::make_shared<const InheritedRows>(InheritedRows{
      std::move(belief), std::make_shared<const Matrix>(std::move(variation)),
      kept ? std::make_shared<const Matrix>(std::move(errors)) : nullptr, std::move(rest)});
}

Matrix inherited_errors(const Rows& rows) {
  const InheritedRows& at = *rows.inherited;
  const Features& errors = at.belief->errors;
  return (at.errors ? *at.errors : rows.design(errors.basis)) * errors.std.asDiagonal();
}

std::shared_ptr<const Kernel> inherited_kernel(double factor, double spread) {
  require(std::isfinite(factor) && std::isfinite(spread) && spread >= 0,
          "the factor on a cheaper simulator is out of range");
  return std::make_shared<InheritedKernel>(factor, spread);
}

std::shared_ptr<const Hyperprior> fixed_factor_prior(double factor) {
  return std::make_shared<FactorPrior>(factor);
}

std::shared_ptr<const Hyperprior> learned_factor_prior(const Inherited& belief, double unit,
                                                       bool opposed) {
  const double scale = belief.spread > 1e-100 * unit ? unit / belief.spread : 1;
  return std::make_shared<FactorPrior>(scale / unit, scale, opposed);
}

KernelKind inherited_kind() {
  return {InheritedKernel::name, [](Reader& in, const Inputs&) {
            const Vector values = in.matrix(2, 1);
            return inherited_kernel(values[0], values[1]);
          }};
}

}  // namespace bayeschaos
