#include "statistics/tail_proposal.hpp"

#include <algorithm>

#include "laws/joint_sample.hpp"
#include "laws/shape.hpp"
#include "support/dense.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr double level_share = 0.15;
constexpr double rarest = 1e-15;

std::vector<Index> rows_above(const Vector& values, double level) {
  std::vector<Index> rows;
  for (Index k = 0; k < values.size(); ++k) {
    if (values[k] > level) rows.push_back(k);
  }
  return rows;
}

// For each start, the points of a subset simulation that lie beyond it; none if it is out of reach.
std::vector<Matrix> climb(Index size, const Rising& function, const std::vector<TailStart>& starts,
                          Index count, Random& random) {
  Matrix u = random.normals(count, size);
  Vector values = function(u);
  std::vector<Matrix> found(starts.size(), Matrix(0, size));
  double step = 0.6;
  double probability = 1;
  while (probability > rarest) {
    const double level = order_statistic(values, 1 - level_share);
    const std::vector<Index> seeds = rows_above(values, level);
    bool done = true;
    for (std::size_t k = 0; k < starts.size(); ++k) {
      const double share = starts[k].probability / probability;
      const double own =
          std::min(starts[k].level,
                   share > 0 ? order_statistic(values, 1 - std::min(share, 1.0)) : HUGE_VAL);
      if (found[k].rows() == 0 && (own <= level || seeds.empty()))
        found[k] = u(rows_above(values, own), Eigen::indexing::all);
      done = done && found[k].rows() > 0;
    }
    if (done || seeds.empty()) break;
    probability *= static_cast<double>(seeds.size()) / static_cast<double>(count);
    const auto copies = Eigen::ArrayX<Index>::NullaryExpr(count, [&](Index k) {
                          return seeds[k % seeds.size()];
                        }).eval();
    u = Matrix(u(copies, Eigen::indexing::all));
    values = Vector(values(copies));
    // Crank-Nicolson moves leave the normal law as it is, so only the level refuses one.
    for (int move = 0; move < 3; ++move) {
      const Matrix trial = std::sqrt(1 - step * step) * u + step * random.normals(count, u.cols());
      const Vector theirs = function(trial);
      const std::vector<Index> taken = rows_above(theirs, level);
      u(taken, Eigen::indexing::all) = trial(taken, Eigen::indexing::all);
      values(taken) = theirs(taken);
      step = std::min(
          0.95,
          step * std::exp(static_cast<double>(taken.size()) / static_cast<double>(count) - 0.4));
    }
  }
  return found;
}

// A climb loses a region towards which the function rises late. So a sphere beyond the regions that
// it found is searched, and each point on it that is in the tail is drawn in along its ray.
Matrix with_late_regions(Index size, const Rising& function, double level, const Matrix& found,
                         Random& random) {
  const double radius = found.rows() > 0 ? std::sqrt(dense::row_squares(found).minCoeff() + 14) : 8;
  Matrix u = radius * random.normals(3000, size).rowwise().normalized();
  std::vector<Index> rows = rows_above(function(u), level);
  if (rows.empty()) return found;
  rows.resize(std::min<std::size_t>(rows.size(), 200));
  u = Matrix(u(rows, Eigen::indexing::all));
  Vector shares = Vector::Ones(u.rows());
  for (int halving = 1; halving < 7; ++halving) {
    const Vector trial = shares.array() - std::ldexp(1.0, -halving);
    shares = (function(trial.asDiagonal() * u).array() > level).select(trial, shares);
  }
  return dense::stacked<Matrix>(found, shares.asDiagonal() * u);
}

struct Cluster {
  Vector centre;
  Vector nearest;  // Of its points, to the origin.
  double share;
};

// Each is of the points that lie beyond a plane, or nearly so. Distances would be of no use among
// many inputs, in most of which the points only scatter.
std::vector<Cluster> clusters_in(Matrix u, std::size_t most) {
  const auto count = static_cast<double>(u.rows());
  std::vector<Cluster> clusters;
  while (u.rows() > 0 && clusters.size() < most) {
    Index seed = 0;
    dense::row_squares(u).minCoeff(&seed);
    Vector along = u * u.row(seed).normalized().transpose();
    double least =
        std::min(std::max(order_statistic(along, 0.9), along[seed] / 3), along[seed] - 0.5);
    Vector centre;
    for (int round = 0; round < 3; ++round) {
      centre = u(rows_above(along, least), Eigen::indexing::all).colwise().mean();
      along = u * centre.normalized();
      least = centre.norm() - 0.8;
    }
    const std::vector<Index> members = rows_above(along, least);
    Index nearest = 0;
    dense::row_squares(u(members, Eigen::indexing::all)).minCoeff(&nearest);
    clusters.push_back(
        {centre, u.row(members[nearest]), static_cast<double>(members.size()) / count});
    along[seed] = HUGE_VAL;
    u = Matrix(u(rows_above(-along, -least), Eigen::indexing::all));
  }
  return clusters;
}

}  // namespace

Points at_scores(const Inputs& inputs, const Matrix& all) {
  const Matrix u = all.leftCols(inputs.size());
  if (inputs.sampled()) return inputs.from_scores(u);
  const Matrix scores =
      inputs.dependent() ? dense::product(u, dense::cholesky_of(inputs.correlation()).transpose())
                         : u;
  Points x(u.rows(), u.cols());
  for (Index i = 0; i < u.cols(); ++i) {
    const Shape& shape = inputs.law(i).shape();
    x.col(i) = scores.col(i).unaryExpr(
        [&](double z) { return shape.sample_at(std::clamp(z, -8.0, 8.0)); });
  }
  return x;
}

TailProposal::TailProposal(Inputs inputs, Index hidden, const std::vector<Rising>& functions,
                           const std::vector<TailStart>& starts, Seed seed,
                           const Execution& execution)
    : inputs_(std::move(inputs)), size_(inputs_.size() + hidden) {
  if (inputs_.sampled()) return;
  std::vector<std::vector<Cluster>> found(functions.size());
  parallel_for(static_cast<Index>(functions.size()), execution, [&](Index k) {
    Random random(seed, Stream::subset, k);
    std::vector<Matrix> tails = climb(size_, functions[k], starts, k == 0 ? 1500 : 200, random);
    for (std::size_t j = 0; j < starts.size(); ++j) {
      if (k == 0 && starts[j].probability == 0)
        tails[j] = with_late_regions(size_, functions[0], starts[j].level, tails[j], random);
      for (Cluster& cluster : clusters_in(tails[j], k == 0 ? 16 : 4))
        found[k].push_back(std::move(cluster));
    }
  });
  // Beyond its edge a region thins out quickly, so the median's points are mostly put close to
  // that.
  for (std::size_t k = 0; k < found.size(); ++k) {
    for (const Cluster& cluster : found[k]) {
      const double weight = (cluster.share + 0.3 / static_cast<double>(found[k].size())) /
                            static_cast<double>(starts.size());
      const double distance = cluster.centre.norm();
      parts_.push_back({cluster.centre, 1, 1,
                        weight * (k == 0 ? 0.25 : 0.2 / static_cast<double>(found.size()))});
      if (k == 0)
        parts_.push_back(
            {cluster.centre, std::clamp(2 / (distance + 1), 0.35, 1.0), 1, 0.35 * weight});
      if (k == 0) regions_.push_back(cluster.nearest);
      if (k == 0 || regions_.empty()) reach_ = std::max(reach_, distance);
    }
  }
  // Two about the origin keep every weight bounded, whatever was missed.
  const Vector origin = Vector::Zero(size_);
  const double wide =
      std::sqrt(1 + std::pow(parts_.empty() ? 6 : reach_, 2) / static_cast<double>(size_));
  parts_.push_back({origin, 1, 1, 0.04});
  parts_.push_back({origin, wide, wide, 0.08});
  double sum = 0;
  for (const Part& part : parts_) sum += part.weight;
  for (Part& part : parts_) part.weight /= sum;
}

Vector TailProposal::Sample::levels(const Vector& values, const Vector& probabilities) const {
  const std::vector<Index> order = falling_order(values);
  return probabilities.unaryExpr([&](double left) {
    auto next = order.begin();
    while (next + 1 != order.end() && left > weights[*next]) left -= weights[*next++];
    return values[*next];
  });
}

TailProposal::Sample TailProposal::sample(const Lattice& lattice, Random& random) const {
  const Matrix normals = lattice.normals(random);
  Matrix u = normals.rightCols(size_);
  if (inputs_.sampled()) {
    const JointSample& joint = inputs_.joint();
    const std::vector<Index> rows = joint.rows_at(0, normals);
    u.leftCols(inputs_.size()) = joint.scores(rows, Eigen::indexing::all);
    return {u, joint.x(rows, Eigen::indexing::all),
            Eigen::ArrayXd::Constant(u.rows(), 1 / static_cast<double>(u.rows()))};
  }
  for (Index row = 0; row < u.rows(); ++row) {
    double left = normal_cdf(normals(row, 0));
    auto part = parts_.begin();
    while (part + 1 != parts_.end() && left > part->weight) left -= (part++)->weight;
    const Eigen::RowVectorXd direction = part->centre.normalized();
    u.row(row) = part->centre.transpose() + part->across * u.row(row) +
                 (part->along - part->across) * u.row(row).dot(direction) * direction;
  }
  const Eigen::ArrayXd squares = dense::row_squares(u);
  Eigen::ArrayXd ratios = Eigen::ArrayXd::Zero(u.rows());
  for (const Part& part : parts_) {
    const Eigen::ArrayXd along = u * part.centre.normalized();
    const Eigen::ArrayXd energies = ((along - part.centre.norm()) / part.along).square() +
                                    (squares - along.square()) / (part.across * part.across) -
                                    squares;
    const double spread =
        std::log(part.along) + static_cast<double>(u.cols() - 1) * std::log(part.across);
    ratios += part.weight * (-energies / 2 - spread).max(-200.0).min(600.0).exp();
  }
  return {u, at_scores(inputs_, u), (static_cast<double>(u.rows()) * ratios).inverse()};
}

}  // namespace bayeschaos
