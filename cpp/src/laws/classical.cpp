// The uniform and normal laws, of the input or of its logarithm.
#include <algorithm>
#include <cmath>
#include <limits>

#include "laws/shape.hpp"
#include "support/cubic_table.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Kind = LawDefinition::Kind;
using Limits = std::numeric_limits<double>;

class Classical : public Shape {
 public:
  Classical(bool logarithmic, double centre, double scale)
      : logarithmic_(logarithmic), centre_(centre), scale_(scale) {}

  double standardise(double x) const final {
    return ((logarithmic_ ? std::log(x) : x) - centre_) / scale_;
  }
  void standardise_all(Eigen::Map<Eigen::ArrayXd> values) const final {
    if (logarithmic_) values = values.unaryExpr([](double x) { return std::log(x); });
    values = (values - centre_) / scale_;
  }
  double standard_slope(double x) const final { return 1 / (logarithmic_ ? scale_ * x : scale_); }
  double physical(double t) const final {
    const double value = centre_ + scale_ * t;
    return logarithmic_ ? std::exp(value) : value;
  }
  int known_steps() const final { return 2049; }

 protected:
  Range within(double reach) const {
    return {std::max(physical(-reach), logarithmic_ ? Limits::min() : Limits::lowest()),
            std::min(physical(reach), Limits::max())};
  }
  double standard_or_least(double x) const {
    return logarithmic_ && x <= 0 ? -Limits::infinity() : standardise(x);
  }

 private:
  bool logarithmic_;
  double centre_;
  double scale_;
};

class UniformShape final : public Classical {
 public:
  UniformShape(bool logarithmic, Range support, double from, double to)
      : Classical(logarithmic, from + (to - from) / 2, (to - from) / 2 / uniform_bound),
        support_(support) {}

  Range support() const override { return support_; }
  Range admitted() const override { return within(uniform_bound + rounding_reach); }
  double quantile(Tails tails) const override {
    return std::clamp(physical(uniform_bound * (tails.below - tails.above)), support_.lowest,
                      support_.highest);
  }
  void sample_all(Eigen::Ref<Vector> scores) const override {
    static const CubicTable below({-4, 4}, 1024, [](double z) {
      return std::pair(normal_cdf(z), std::exp(-z * z / 2) / std::sqrt(2 * pi));
    });
    for (double& z : scores) {
      const double share = below.holds(z) ? below(z) : normal_cdf(z);
      z = quantile({share, 1 - share});
    }
  }
  Tails tails(double x) const override {
    const double share = std::clamp(standard_or_least(x) / uniform_bound, -1.0, 1.0);
    return {(1 + share) / 2, (1 - share) / 2};
  }
  double log_density(double x) const override { return std::log(standard_slope(x)); }
  Recurrence recurrence(int steps) const override { return Recurrence::legendre(steps); }
  Candidates candidates() const override {
    return {uniform_bound * Eigen::ArrayXd::LinSpaced(20'001, -pi / 2, pi / 2).sin(),
            Vector::Zero(20'001)};
  }

 private:
  Range support_;
};

class NormalShape final : public Classical {
 public:
  using Classical::Classical;

  Range support() const override { return {physical(-Limits::infinity()), Limits::infinity()}; }
  // The density underflows there, so a value further out is in the wrong column or unit.
  Range admitted() const override { return within(40); }
  double quantile(Tails tails) const override { return physical(tails.score()); }
  Tails tails(double x) const override { return Tails::of_score(standard_or_least(x)); }
  double from_score(double z) const override { return physical(z); }
  void sample_all(Eigen::Ref<Vector> scores) const override {
    for (double& z : scores) z = physical(z);
  }
  double log_density(double x) const override {
    return std::log(standard_slope(x)) - std::pow(standardise(x), 2) / 2;
  }
  Recurrence recurrence(int steps) const override { return Recurrence::hermite(steps); }
  Candidates candidates() const override { return normal_candidates(30); }
};

}  // namespace

Candidates normal_candidates(double reach) {
  const Vector points = Vector::LinSpaced(20'001, -10'000, 10'000) * (reach / 10'000);
  return {points, -points.cwiseAbs2() / 2};
}

std::shared_ptr<const Shape> classical_shape(const LawDefinition& definition) {
  const std::string& name = definition.description;
  require(definition.points.size() == 2, name, ": it has two parameters");
  require(std::isfinite(definition.points[1] - definition.points[0]), name,
          ": the parameters must be finite");
  const double first = definition.points[0];
  const double second = definition.points[1];
  if (definition.kind == Kind::normal || definition.kind == Kind::log_normal) {
    require(second > 0, name, ": the standard deviation must be positive");
    require(definition.kind == Kind::normal ||
                std::abs(first) + second * second < std::log(Limits::max()) / 2,
            name,
            ": its variance is out of range. mu and sigma describe the logarithm; for the input's "
            "own mean and standard deviation, give mean= and std=");
    return std::make_shared<NormalShape>(definition.kind == Kind::log_normal, first, second);
  }
  require(first < second, name, ": lower must be less than upper");
  if (definition.kind == Kind::uniform)
    return std::make_shared<UniformShape>(false, Range{first, second}, first, second);
  require(first > 0, name, ": the bounds are those of the input itself, and must be positive");
  return std::make_shared<UniformShape>(true, Range{first, second}, std::log(first),
                                        std::log(second));
}

}  // namespace bayeschaos
