#include <utility>

#include "gaussian/kernel_factor.hpp"
#include "inference/likelihood.hpp"
#include "posterior/component.hpp"

namespace bayeschaos {
namespace {

class BasisComponent final : public Component {
 public:
  // `floors` is the rounding floor that each squared term adds to a run's variance.
  BasisComponent(Basis basis, double remainder, Vector floors, GaussianPosterior posterior)
      : basis_(std::move(basis)),
        remainder_(remainder),
        floors_(std::move(floors)),
        posterior_(std::move(posterior)) {}

  const Basis& basis() const override { return basis_; }
  double remainder() const override { return remainder_ + floors_.sum(); }
  const Spectrum* unlisted() const override { return nullptr; }
  Matrix mean() const override { return posterior_.mean(); }

  Matrix draw_errors(Index count, Random& random) const override {
    return posterior_.draw_errors(count, random.seed()).transpose();
  }

  PointMoments predict(const PointsRef& x, RowCache&) const override {
    const Matrix design = basis_.design(x, {1});
    return {dense::product(design, posterior_.mean()),
            posterior_.variance_of(design).array() + remainder()};
  }

  Dual dual() const override { return posterior_.dual(); }
  Matrix misfit() const override { return posterior_.misfit(); }
  Matrix covariance() const override { return posterior_.covariance(); }

  std::shared_ptr<const Component> extended(const Points& x, const Matrix& y,
                                            const Vector& diagonal) const override {
    const Matrix design = basis_.design(x, {1});
    return std::make_shared<BasisComponent>(
        basis_, remainder_, floors_,
        posterior_.updated({design, y, diagonal + design.cwiseAbs2() * floors_}));
  }

 private:
  Basis basis_;
  double remainder_;
  Vector floors_;
  GaussianPosterior posterior_;
};

}  // namespace

std::shared_ptr<const Component> listed_component(const Basis& basis, const Vector& variances,
                                                  double remainder, const Sites& sites,
                                                  const Vector& diagonal,
                                                  const Execution& execution) {
  const Vector floors = rounding_floor(sites.size()) * variances;
  Observations data{basis.design(sites.x, execution), sites.y, diagonal};
  data.noise_variance += data.rows.cwiseAbs2() * floors;
  return std::make_shared<BasisComponent>(basis, remainder, floors,
                                          condition_by_size(variances, std::move(data), execution));
}

std::shared_ptr<const Component> plain_component(const Basis& basis, const GaussianPrior& prior,
                                                 const Sites& sites, const Vector& diagonal,
                                                 const Execution& execution) {
  return std::make_shared<BasisComponent>(
      basis, 0, Vector::Zero(basis.size()),
      GaussianPosterior(prior, {basis.design(sites.x, execution), sites.y, diagonal},
                        Form::automatic, execution));
}

}  // namespace bayeschaos
