#include <algorithm>
#include <mutex>

#include "solve/kernel_factor.hpp"
#include "solve/solution.hpp"

namespace bayeschaos {
namespace {

class ByRows final : public Solution {
 public:
  ByRows(std::unique_ptr<System> system, double floor, const Execution& execution)
      : Solution(std::move(system), floor),
        finite_(system_->design(execution)),
        kernel_(factor(execution), system_->residuals) {
    // The rows change a prior variance v by a share of about v trace(inverse(K)), and the pivots
    // give that trace to within a small factor. A derivative magnifies the terms of high degree.
    const double trace = kernel_.factor().diagonal().cwiseAbs2().cwiseInverse().sum();
    const Rows& rows = system_->chain.onwards[0];
    system_->list({std::clamp<Index>((rows.values_only() ? 20 : 10) * kernel_.size(), 1000, 6000),
                   (rows.values_only() ? 1e-3 : 1e-7) / trace},
                  true);
  }

  Matrix weights() const override {
    Matrix all(system_->weights, kernel_.weights().cols());
    for (const Piece& piece : system_->pieces) {
      if (piece.size() > 0)
        all.middleRows(piece.first, piece.size()) = piece.transposed_times(kernel_.weights());
    }
    return all;
  }

  // Matheron's rule. All that the features leave of the rows' covariance acts as their noise.
  Matrix draw_errors(Index count, Random& random) const override {
    const Matrix design = system_->design();
    std::call_once(rest_once_, [&] { rest_root_ = root_of_rest(design); });
    const Matrix prior = random.normals(count, design.cols());
    const Matrix seen =
        dense::product(prior, design.transpose()) +
        dense::product(random.normals(count, kernel_.size()), rest_root_.transpose());
    return prior - dense::product(kernel_.solve_rows(seen), design);
  }

  PointMoments predict(const Vector& mix, const Rows& points, FeatureCache& cache) const override {
    const System::Prior prior = system_->at(mix, points, cache);
    Matrix cross;
    if (finite_.cols() > 0) cross = dense::product(prior.design, finite_.transpose());
    Vector variances = dense::row_squares(prior.design);
    for (const System::Exact& part : system_->exact) {
      const double loading = part.by_output.dot(mix);
      if (loading == 0) continue;
      Covariance::Prediction own = part.covariance->with(points);
      variances += loading * loading * own.variances;
      if (cross.size() == 0 && own.cross.cols() == kernel_.size() &&
          (loading * part.by_row.array() == 1).all()) {
        cross = std::move(own.cross);
        continue;
      }
      if (cross.size() == 0) cross.setZero(points.size(), kernel_.size());
      for (Index j = 0; j < own.cross.cols(); ++j)
        dense::add_scaled(cross.col(part.first_row + j), loading * part.by_row[j],
                          own.cross.col(j));
    }
    if (cross.size() == 0) cross.setZero(points.size(), kernel_.size());
    Matrix mean = dense::product(cross, kernel_.weights()).colwise() + prior.mean;
    const Vector left = (variances - kernel_.explained(std::move(cross))).cwiseMax(0);
    return {std::move(mean), (left + floor_ * variances).array() + prior.rest};
  }

  Dual dual() const override { return kernel_.dual(); }
  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const override {
    return kernel_.precision_blocks(sets);
  }
  Matrix misfit() const override { return kernel_.misfit(); }

 private:
  Matrix factor(const Execution& execution) const {
    const Matrix covariance = system_->covariance(finite_, execution);
    return dense::jittered_cholesky(covariance, (floor_ * covariance.diagonal()).cwiseMax(1e-100));
  }

  Matrix root_of_rest(const Matrix& design) const {
    Matrix rest = Matrix::Zero(kernel_.size(), kernel_.size());
    dense::add_gram(rest, 1, kernel_.factor());
    const Vector jitter = floor_ * rest.diagonal();
    dense::add_gram(rest, -1, design);
    return dense::jittered_cholesky(rest, jitter);
  }

  Matrix finite_;  // The design of the pieces that no exact covariance stands for.
  KernelFactor kernel_;
  // It costs more than all else in a draw, and every statistic draws several times.
  mutable std::once_flag rest_once_;
  mutable Matrix rest_root_;
};

}  // namespace

std::shared_ptr<const Solution> solve_by_rows(std::unique_ptr<System> system, double floor,
                                              const Execution& execution) {
  return std::make_shared<ByRows>(std::move(system), floor, execution);
}

}  // namespace bayeschaos
