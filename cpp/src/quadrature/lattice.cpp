#include "quadrature/lattice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "laws/joint_sample.hpp"
#include "laws/shape.hpp"
#include "support/cubic_table.hpp"
#include "support/dense.hpp"

namespace bayeschaos {
namespace {

// The normal quantile to about ten digits.
double tabulated_score(double u) {
  static const CubicTable table({0.02, 0.98}, 4096, [](double below) {
    const double z = normal_quantile(below);
    return std::pair(z, std::sqrt(2 * pi) * std::exp(z * z / 2));
  });
  return table.holds(u) ? table(u) : normal_quantile(u);
}

}  // namespace

// Component by component, each the best of a few candidates for smooth periodic integrands.
Lattice::Lattice(Index points, Index dimension) {
  for (const Index prime : {127, 251, 509, 1021, 2039, 4093, 8191}) {
    if (prime <= points) size_ = prime;
  }
  const Eigen::ArrayXd u = Eigen::ArrayXd::LinSpaced(size_, 0, static_cast<double>(size_ - 1)) /
                           static_cast<double>(size_);
  const Eigen::ArrayXd kernel = 1 + 2 * pi * pi *
                                        std::min(0.2, 1 / static_cast<double>(dimension)) *
                                        (u.square() - u + 1.0 / 6);
  Eigen::ArrayXd products = Eigen::ArrayXd::Ones(size_);
  const auto times_column = [&](Index step) {
    Eigen::ArrayXd result(size_);
    for (Index k = 0, place = 0; k < size_;
         ++k, place += place + step < size_ ? step : step - size_)
      result[k] = products[k] * kernel[place];
    return result;
  };
  Random random(0, Stream::points);
  while (static_cast<Index>(generator_.size()) < dimension) {
    double least = std::numeric_limits<double>::infinity();
    generator_.push_back(1);
    for (int attempt = 0; attempt < 40; ++attempt) {
      const Index step = 1 + random.below(size_ - 1);
      if (const double error = times_column(step).sum(); error < least) {
        least = error;
        generator_.back() = step;
      }
    }
    products = times_column(generator_.back());
  }
}

// Folding the unit interval in two makes a smooth integrand periodic.
Matrix Lattice::uniforms(Random& random) const {
  Matrix values(size_, static_cast<Index>(generator_.size()));
  for (Index i = 0; i < values.cols(); ++i) {
    Index place = random.below(size_);
    const double shift = random.uniform();
    const double spacing = 1 / static_cast<double>(size_);
    for (Index k = 0; k < size_;
         ++k, place += generator_[i] - (place + generator_[i] < size_ ? 0 : size_)) {
      const double u = (static_cast<double>(place) + shift) * spacing;
      values(k, i) = std::clamp(std::abs(2 * u - 1), 1e-15, 1 - 1e-15);
    }
  }
  return values;
}

Matrix Lattice::normals(Random& random) const { return normal_scores(uniforms(random)); }

Matrix normal_scores(const Matrix& uniforms) {
  return uniforms.unaryExpr([](double u) { return tabulated_score(u); });
}

Vector place_one(const Law& law, const Vector& uniforms) {
  const Shape& shape = law.shape();
  const LawDefinition::Kind kind = law.definition().kind;
  const auto [lowest, highest] = law.support();
  if (kind == LawDefinition::Kind::uniform)
    return (lowest + (highest - lowest) * uniforms.array()).min(highest);
  if (kind == LawDefinition::Kind::log_uniform)
    return uniforms.unaryExpr([&](double u) { return shape.quantile({u, 1 - u}); });
  Vector values = normal_scores(uniforms);
  shape.sample_all(values);
  return values;
}

WeightedPoints widened_points(const Inputs& inputs, const Matrix& uniforms, double widening) {
  const auto open = [&](Index i) { return is_unbounded(inputs.law(i)); };
  double count = 0;
  for (Index i = 0; i < inputs.size(); ++i) count += open(i) ? 1 : 0;
  const double width = count > 12 ? 1 : 1 + widening / std::sqrt(std::max(count, 1.0));
  WeightedPoints points{Points(uniforms.rows(), inputs.size()),
                        Eigen::ArrayXd::Ones(uniforms.rows())};
  for (Index i = 0; i < inputs.size(); ++i) {
    const Law& law = inputs.law(i);
    if (width == 1 || !open(i)) {
      points.x.col(i) = place_one(law, uniforms.col(i));
      continue;
    }
    const Eigen::ArrayXd z = normal_scores(uniforms.col(i));
    points.weights *= ((1 - width * width) / 2 * z.square()).exp();
    points.x.col(i) = z.unaryExpr(
        [&](double score) { return law.shape().sample_at(std::clamp(width * score, -8.0, 8.0)); });
  }
  points.weights /= points.weights.sum();
  return points;
}

Points place_in_order(const Inputs& inputs, const std::vector<Index>& order,
                      const Matrix& normals) {
  if (inputs.sampled())
    return inputs.samples()(inputs.joint().rows_at(order[0], normals), Eigen::indexing::all);
  Matrix scores =
      inputs.dependent()
          ? dense::product(normals,
                           dense::cholesky_of(inputs.correlation()(order, order)).transpose())
          : normals;
  for (Index k = 0; k < scores.cols(); ++k) inputs.law(order[k]).shape().sample_all(scores.col(k));
  Points x(scores.rows(), scores.cols());
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index k = 0; k < x.cols(); ++k) x(row, order[k]) = scores(row, k);
  }
  return x;
}

}  // namespace bayeschaos
