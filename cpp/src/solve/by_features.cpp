#include "solve/solution.hpp"

namespace bayeschaos {
namespace {

class ByFeatures final : public Solution {
 public:
  ByFeatures(std::unique_ptr<System> system, double floor, const Execution& execution)
      : Solution(std::move(system), floor), posterior_(condition(execution)) {}

  Matrix weights() const override { return posterior_.mean(); }
  Matrix draw_errors(Index count, Random& random) const override {
    return posterior_.draw_errors(count, random.seed()).transpose();
  }
  Matrix covariance() const override { return posterior_.covariance(); }

  PointMoments predict(const Vector& mix, const Rows& points, FeatureCache& cache) const override {
    const System::Prior prior = system_->at(mix, points, cache);
    return {
        dense::product(prior.design, posterior_.mean()).colwise() + prior.mean,
        (posterior_.variance_of(prior.design) + floor_ * dense::row_squares(prior.design)).array() +
            prior.rest};
  }

  Dual dual() const override { return posterior_.dual(); }
  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>& sets) const override {
    return posterior_.precision_blocks(sets);
  }
  Matrix misfit() const override { return posterior_.misfit(); }

 private:
  // The floor is what makes the smaller form safe. Without one, the form follows the digits.
  GaussianPosterior condition(const Execution& execution) const {
    Observations data{system_->design(execution), system_->residuals, system_->variances};
    if (floor_ > 0) data.noise_variance += floor_ * dense::row_squares(data.rows);
    const Form by_size = data.rows.rows() <= data.rows.cols() ? Form::kernel : Form::precision;
    return {
        GaussianPrior::independent(Vector::Zero(system_->weights), Vector::Ones(system_->weights)),
        std::move(data), floor_ > 0 ? by_size : Form::automatic, execution};
  }

  GaussianPosterior posterior_;
};

class InBlocks final : public Solution {
 public:
  InBlocks(std::unique_ptr<System> system, double floor, const Execution& execution)
      : Solution(std::move(system), floor),
        scales_((system_->variances.array() + floor_).rsqrt()),
        misses_(scales_.asDiagonal() * system_->residuals),
        mean_(Matrix::Zero(misses_.cols(), system_->weights)) {
    Matrix precision = Matrix::Identity(system_->weights, system_->weights);
    // The later passes recover the digits that the normal equations lose.
    Matrix step = mean_;
    for (int pass = 0; pass < 3; ++pass) {
      Matrix next = -mean_;
      in_blocks(execution, [&](Index first, const Matrix& rows) {
        auto misses = misses_.middleRows(first, rows.rows());
        if (pass == 0)
          dense::add_gram(precision, 1, rows.transpose(), execution);
        else
          misses -= dense::product(rows, step.transpose());
        next += dense::product(misses.transpose(), rows);
      });
      if (pass == 0) factor_ = dense::jittered_cholesky(precision, 1e-15 * precision.diagonal());
      if (pass == 2) break;
      dense::forward_solve_rows(next, factor_);
      dense::back_solve_rows(next, factor_);
      mean_ += step = next;
    }
  }

  Matrix weights() const override { return mean_.transpose(); }

  Matrix draw_errors(Index count, Random& random) const override {
    Matrix rows = random.normals(count, system_->weights);
    dense::back_solve_rows(rows, factor_);
    return rows;
  }

  PointMoments predict(const Vector& mix, const Rows& points, FeatureCache& cache) const override {
    System::Prior prior = system_->at(mix, points, cache);
    Matrix means = dense::product(prior.design, mean_.transpose());
    dense::forward_solve_rows(prior.design, factor_);
    return {std::move(means), dense::row_squares(prior.design).array() + prior.rest + floor_};
  }

  Dual dual() const override {
    Vector spare(scales_.size());
    in_blocks({1}, [&](Index first, Matrix rows) {
      dense::forward_solve_rows(rows, factor_);
      spare.segment(first, rows.rows()) = (1 - dense::row_squares(rows).array()).max(1e-9);
    });
    return {scales_.asDiagonal() * misses_, scales_.cwiseAbs2().cwiseProduct(spare)};
  }

  // Only runs with gradients need them.
  std::vector<Matrix> precision_blocks(const std::vector<std::vector<Index>>&) const override {
    return {};
  }
  double typical_precision() const override { return scales_.cwiseAbs2().mean(); }

  Matrix misfit() const override {
    return dense::product(mean_, mean_.transpose()) + dense::product(misses_.transpose(), misses_);
  }

 private:
  // Each block is of rows with errors of variance 1.
  template <class Use>
  void in_blocks(const Execution& execution, const Use& use) const {
    constexpr Index block = 512;
    const Rows& all = *system_->outputs[0].rows;
    for (Index first = 0; first < all.size(); first += block) {
      execution.check();
      const Index count = std::min(block, all.size() - first);
      FeatureCache cache;
      Matrix rows =
          system_->at(Vector::Ones(1), Rows(all.inputs, all.x.middleRows(first, count)), cache)
              .design;
      rows.array().colwise() *= scales_.segment(first, count).array();
      use(first, std::move(rows));
    }
  }

  Vector scales_;  // One over each row's standard deviation.
  Matrix misses_;  // Times that.
  Matrix mean_;    // (columns, weights)
  Matrix factor_;
};

}  // namespace

std::shared_ptr<const Solution> solve_by_features(std::unique_ptr<System> system, double floor,
                                                  const Execution& execution) {
  return std::make_shared<ByFeatures>(std::move(system), floor, execution);
}

std::shared_ptr<const Solution> solve_in_blocks(std::unique_ptr<System> system, double floor,
                                                const Execution& execution) {
  return std::make_shared<InBlocks>(std::move(system), floor, execution);
}

}  // namespace bayeschaos
