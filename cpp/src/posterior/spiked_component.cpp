// Spikes are too rare to be in the other runs, so they change no fit, only what it leaves open.
#include <cmath>
#include <utility>

#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

class SpikedComponent final : public Component {
 public:
  SpikedComponent(std::shared_ptr<const Component> smooth, double variance, Index runs)
      : smooth_(std::move(smooth)),
        variance_(variance),
        shift_(std::sqrt(2 * variance / static_cast<double>(runs))) {}

  const Basis& basis() const override { return smooth_->basis(); }
  double remainder() const override { return smooth_->remainder() + variance_; }
  const Spectrum* unlisted() const override { return smooth_->unlisted(); }
  double beyond_listed() const override { return smooth_->beyond_listed() + variance_; }
  Matrix mean() const override { return smooth_->mean(); }

  Matrix draw_errors(Index count, Random& random) const override {
    Matrix errors = smooth_->draw_errors(count, random);
    errors.col(0) += shift_ * random.normals(count, 1);
    return errors;
  }

  PointMoments predict(const PointsRef& x, RowCache& cache) const override {
    PointMoments moments = smooth_->predict(x, cache);
    moments.variance.array() += variance_ + shift_ * shift_;
    return moments;
  }

  Dual dual() const override { return smooth_->dual(); }
  Matrix misfit() const override { return smooth_->misfit(); }
  Matrix covariance() const override { return {}; }

  std::shared_ptr<const Component> extended(const Points&, const Matrix&,
                                            const Vector&) const override {
    return nullptr;
  }

 private:
  std::shared_ptr<const Component> smooth_;
  double variance_;
  double shift_;  // The standard deviation of what they add to the mean.
};

}  // namespace

std::shared_ptr<const Component> spiked_component(std::shared_ptr<const Component> smooth,
                                                  double variance, Index runs) {
  return std::make_shared<SpikedComponent>(std::move(smooth), variance, runs);
}

}  // namespace bayeschaos
