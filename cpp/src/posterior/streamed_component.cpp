// For runs that far outnumber the terms. The design is formed a block at a time, and never kept.
#include <algorithm>
#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

class StreamedComponent final : public Component {
 public:
  StreamedComponent(ListedTerms listed, double remainder, const Sites& sites,
                    const Vector& diagonal, const Execution& execution)
      : basis_(std::move(listed.basis)),
        std_(listed.variances.cwiseSqrt()),
        remainder_(remainder + listed.rest + rounding_floor(basis_.size())),
        x_(sites.x),
        weights_((diagonal.array() + listed.rest + rounding_floor(basis_.size())).rsqrt()),
        residuals_(weights_.asDiagonal() * sites.y),
        whitened_(Matrix::Zero(sites.y.cols(), basis_.size())) {
    Matrix precision = Matrix::Identity(basis_.size(), basis_.size());
    in_blocks(execution, [&](Index /*first*/, const Matrix& rows) {
      dense::add_gram(precision, 1, rows.transpose(), execution);
    });
    factor_ = jittered_cholesky(precision, 1e-15 * precision.diagonal());
    // The second pass recovers the digits that the normal equations lose.
    for (int pass = 0; pass < 2; ++pass) refine(execution);
  }

  const Basis& basis() const override { return basis_; }
  double remainder() const override { return remainder_; }
  const Spectrum* unlisted() const override { return nullptr; }
  Matrix mean() const override { return std_.asDiagonal() * whitened_.transpose(); }

  Matrix draw_errors(Index count, Random& random) const override {
    Matrix rows = random.normals(count, basis_.size());
    dense::back_solve_rows(rows, factor_);
    return rows * std_.asDiagonal();
  }

  PointMoments predict(const PointsRef& x, RowCache&) const override {
    Matrix rows = basis_.design(x, {1}) * std_.asDiagonal();
    Matrix means = dense::product(rows, whitened_.transpose());
    dense::forward_solve_rows(rows, factor_);
    return {std::move(means), dense::row_squares(rows).array() + remainder_};
  }

  Dual dual() const override {
    Vector spare(x_.rows());
    in_blocks({1}, [&](Index first, Matrix rows) {
      dense::forward_solve_rows(rows, factor_);
      spare.segment(first, rows.rows()) = (1 - dense::row_squares(rows).array()).max(1e-9);
    });
    return {weights_.asDiagonal() * residuals_, weights_.cwiseAbs2().cwiseProduct(spare)};
  }

  double typical_precision() const override { return weights_.cwiseAbs2().mean(); }

  Matrix misfit() const override {
    return dense::product(whitened_, whitened_.transpose()) +
           dense::product(residuals_.transpose(), residuals_);
  }

  Matrix covariance() const override { return {}; }

  std::shared_ptr<const Component> extended(const Points&, const Matrix&,
                                            const Vector&) const override {
    return nullptr;
  }

 private:
  // Each block is of rows with unit noise, in coefficients with unit prior variance.
  template <class Use>
  void in_blocks(const Execution& execution, const Use& use) const {
    constexpr Index block = 512;
    for (Index first = 0; first < x_.rows(); first += block) {
      execution.check();
      const Index count = std::min(block, x_.rows() - first);
      Matrix rows = basis_.design(x_.middleRows(first, count), {1});
      rows = weights_.segment(first, count).asDiagonal() * rows * std_.asDiagonal();
      use(first, std::move(rows));
    }
  }

  void refine(const Execution& execution) {
    Matrix step = -whitened_;
    in_blocks(execution, [&](Index first, const Matrix& rows) {
      step += dense::product(residuals_.middleRows(first, rows.rows()).transpose(), rows);
    });
    dense::forward_solve_rows(step, factor_);
    dense::back_solve_rows(step, factor_);
    whitened_ += step;
    residuals_ -= weights_.asDiagonal() *
                  basis_.evaluate(std_.asDiagonal() * step.transpose(), x_, execution);
  }

  Basis basis_;
  Vector std_;  // Of the prior.
  double remainder_;
  Points x_;
  Vector weights_;    // One over each run's standard deviation.
  Matrix residuals_;  // Weighted.
  Matrix whitened_;   // (columns, terms) The mean, over std_.
  Matrix factor_;
};

}  // namespace

std::shared_ptr<const Component> streamed_component(ListedTerms listed, double remainder,
                                                    const Sites& sites, const Vector& diagonal,
                                                    const Execution& execution) {
  return std::make_shared<StreamedComponent>(std::move(listed), remainder, sites, diagonal,
                                             execution);
}

}  // namespace bayeschaos
