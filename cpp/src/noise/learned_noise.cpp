#include "noise/learned_noise.hpp"

#include "support/message.hpp"

namespace bayeschaos {
namespace {

// The slopes go through sinh, so that noise is mostly constant but may vary a lot.
class NoisePrior final : public Hyperprior {
 public:
  explicit NoisePrior(Index inputs)
      : sizes_(Eigen::Array2d(0.5, 0.25).replicate(inputs, 1) /
               std::sqrt(std::max<Index>(inputs, 1))) {}

  Index size() const override { return sizes_.size(); }

  void decode(const Vector& z, double variance, const DrawNumber*, Parts& parts) const override {
    parts.noises.push_back(std::make_shared<LearnedNoise>(variance, sizes_ * z.array().sinh()));
  }

  std::unique_ptr<Contribution> contribution(const Data& data, const Rows&,
                                             const Execution&) const override {
    return std::make_unique<Work>(data.sites, sizes_);
  }

 private:
  struct Work final : Contribution {
    Work(const Sites& sites, const Eigen::ArrayXd& sizes) : sites(sites), sizes(sizes) {}

    void add(const Vector& z, double variance, Sum& sum) override {
      const LearnedNoise noise(variance, sizes * z.array().sinh());
      variances = noise.at(sites.places).cwiseQuotient(sites.repeats);
      sum.diagonal.head(sites.size()) += variances;
      sum.repeat_variance = noise.at(sites.pure_error.places);
    }

    double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
      const Vector by_site = adjoint.diagonal.head(sites.size()).cwiseProduct(variances);
      const Vector& by_repeat = adjoint.log_repeat_variance;
      if (z.size() > 0) {
        const Vector by_slopes =
            sites.places.transpose() * by_site + sites.pure_error.places.transpose() * by_repeat;
        by_z.array() += by_slopes.array() * sizes * z.array().cosh();
      }
      return by_site.sum() + by_repeat.sum();
    }

    const Sites& sites;
    const Eigen::ArrayXd& sizes;
    Vector variances;
  };

  Eigen::ArrayXd sizes_;
};

}  // namespace

std::shared_ptr<const NoisePart> LearnedNoise::read(Reader& in, const Inputs& inputs) {
  const double variance = in.variance();
  const Vector slopes = in.vector();
  require(variance > 0 && slopes.allFinite() &&
              (slopes.size() == 0 || slopes.size() == 2 * inputs.size()),
          "a learned noise is out of range");
  return std::make_shared<LearnedNoise>(variance, slopes);
}

void LearnedNoise::write(Writer& out) const {
  out.real(variance_);
  out.matrix(slopes_);
}

Vector LearnedNoise::at(const Matrix& places) const {
  if (slopes_.size() == 0 || places.cols() == 0) return Vector::Constant(places.rows(), variance_);
  return variance_ * (places * slopes_).array().exp();
}

void LearnedNoise::add(const Data& data, const Seen& /*seen*/, RowErrors& errors) const {
  const Sites& sites = data.sites;
  errors.variance.head(sites.size()) += at(sites.places).cwiseQuotient(sites.repeats);
  errors.repeat_variance = at(sites.pure_error.places);
}

std::shared_ptr<const Hyperprior> learned_noise_prior(Index inputs) {
  return std::make_shared<NoisePrior>(inputs);
}

}  // namespace bayeschaos
