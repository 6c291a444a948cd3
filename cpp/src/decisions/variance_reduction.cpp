// Each goal is linearised about the posterior mean, as rows that act on a process's weights. A run
// with features u then removes u'Qu / (u'u + unshared) of their summed variance, where Q is the
// rows' Gram matrix.
#include <algorithm>
#include <cmath>
#include <utility>

#include "decisions/criterion.hpp"
#include "quadrature/lattice.hpp"
#include "rows/periods.hpp"

namespace bayeschaos {
namespace {

using Kind = Goal::Kind;

// A process at some points, on the output's own scale.
struct Sample {
  Sample(const Process& process, Points points) : x(std::move(points)), y(process.mean(x, {1})) {
    slopes = y.unaryExpr([&](double z) { return process.warp.slope(z); });
    if (!process.warp.periodic) process.warp.to_physical(y);
  }

  // (columns of weights, terms) The means of weights * the output's error, as rows on the terms.
  Matrix rows(const Process& process, const Matrix& weights) const {
    const Matrix scaled = slopes.asDiagonal() * weights / static_cast<double>(x.rows());
    return dense::product(scaled.transpose(), process.errors.basis.design(x, {1}));
  }

  Points x;
  Vector y;
  Vector slopes;
};

Points points_of(const Inputs& inputs, const Matrix& normals) {
  return place_in_order(inputs, natural_order(inputs.size()), normals);
}

Matrix gram_of(const Matrix& rows, const Execution& execution) {
  Matrix gram = Matrix::Zero(rows.cols(), rows.cols());
  dense::add_gram(gram, 1, rows.transpose(), execution);
  dense::mirror_lower(gram);
  return gram;
}

Matrix pointwise(const Process& process, const Sample& sample, const Execution& execution) {
  return sample.slopes.asDiagonal() * process.at(sample.x, execution).features /
         std::sqrt(sample.x.rows());
}

// The first-order and total indices, by the estimators of statistics/independent_design.cpp.
Matrix index_rows(const Process& process, Random& random) {
  const Inputs& inputs = process.laws;
  const Index size = inputs.size();
  const Matrix normals = Lattice(20'000 / size, 2 * size).normals(random);
  const Sample a(process, points_of(inputs, normals.leftCols(size)));
  const Sample b(process, points_of(inputs, normals.rightCols(size)));
  const Vector centred_a = a.y.array() - a.y.mean();
  const Vector centred_b = b.y.array() - b.y.mean();
  Matrix on_a(a.y.size(), 2 * size);
  Matrix on_b = Matrix::Zero(a.y.size(), 2 * size);
  Matrix rows(2 * size, process.errors.basis.size());
  const double variance = std::max(centred_a.squaredNorm(), least_gain);
  for (Index i = 0; i < size; ++i) {
    Points x = a.x;
    x.col(i) = b.x.col(i);
    const Sample swapped(process, std::move(x));
    const Vector change = swapped.y - a.y;
    Matrix weights(change.size(), 2);
    weights << centred_b, change;
    rows.middleRows(2 * i, 2) = swapped.rows(process, weights);
    const Eigen::RowVector2d indices(centred_b.dot(change) / variance,
                                     change.squaredNorm() / 2 / variance);
    on_a.middleCols(2 * i, 2) = -weights - 2 * centred_a * indices;
    on_b.col(2 * i) = change;
  }
  return rows + a.rows(process, on_a) + b.rows(process, on_b);
}

// For an angle: the points of many that are nearest the threshold, on any turn.
Matrix crossing_rows(const Process& process, double threshold, Random& random, Points& hints) {
  const Inputs& inputs = process.laws;
  const Points all = points_of(inputs, Lattice(8191, inputs.size()).normals(random));
  const double period = process.warp.bounds.highest - process.warp.bounds.lowest;
  std::vector<Index> nearest = falling_order(process.mean(all, {1}).unaryExpr(
      [&](double angle) { return -std::abs(nearest_turn(angle - threshold, 0, period)); }));
  nearest.resize(300);
  hints = all(nearest, Eigen::indexing::all);
  return process.at(hints).features;
}

class VarianceReduction final : public Criterion {
 public:
  VarianceReduction(const std::vector<Process>& processes, const Vector& weights, const Goal& goal,
                    Random& random, const Execution& execution)
      : processes_(processes), hints_(goal.points) {
    const Inputs& inputs = processes[0].laws;
    for (std::size_t p = 0; p < processes.size(); ++p) {
      const Process& process = processes[p];
      const Sample sample(process, points_of(inputs, Lattice(2039, inputs.size()).normals(random)));
      Matrix gram = gram_of(pointwise(process, sample, execution), execution);
      if (goal.kind != Kind::surrogate) {
        const Matrix own = gram_of(rows_for(process, goal, random, execution), execution);
        // The rest of the surrogate still counts a little, since the linearisation rests on it.
        gram = own + 0.05 * own.trace() / std::max(gram.trace(), least_gain) * gram;
      }
      const double variance =
          std::max((sample.y.array() - sample.y.mean()).square().mean(), least_gain);
      const bool squared = goal.kind == Kind::variance || goal.kind == Kind::sobol;
      const double weight = weights.size() > 0 ? weights[static_cast<Index>(p)] : 1 / variance;
      grams_.emplace_back(gram * (squared ? weight / variance : weight));
    }
  }

  VarianceReduction(const std::vector<Process>& processes, const ErrorRows& errors,
                    const Execution& execution)
      : processes_(processes), hints_(errors.hints) {
    for (const Matrix& rows : errors.rows) grams_.push_back(gram_of(rows, execution));
  }

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    Vector sum = Vector::Constant(at[0].mean.size(), least_gain);
    for (std::size_t p = 0; p < at.size(); ++p) {
      const Matrix& u = at[p].features;
      const Matrix pulled = u.rows() == 1
                                ? Matrix(Vector(grams_[p] * Vector(u.transpose())).transpose())
                                : dense::product(u, grams_[p]);
      const Vector inverse =
          (dense::row_squares(u).array() + processes_[p].unshared() + least_gain).inverse();
      const Vector gain = pulled.cwiseProduct(u).rowwise().sum().cwiseProduct(inverse).cwiseMax(0);
      sum += gain;
      if (by != nullptr)
        by->push_back(
            {Vector::Zero(u.rows()), 2 * inverse.asDiagonal() * (pulled - gain.asDiagonal() * u)});
    }
    for (std::size_t p = 0; by != nullptr && p < at.size(); ++p)
      (*by)[p].features.array().colwise() /= sum.array();
    return sum.array().log();
  }

  void plan(const std::vector<Moments>&, const std::vector<Conditioning>& changes) override {
    for (std::size_t p = 0; p < grams_.size(); ++p) {
      changes[p].apply(grams_[p]);
      grams_[p].transposeInPlace();
      changes[p].apply(grams_[p]);
    }
  }

  Points hints() const override { return hints_.topRows(std::min<Index>(hints_.rows(), 200)); }

 private:
  Matrix rows_for(const Process& process, const Goal& goal, Random& random,
                  const Execution& execution) {
    const Inputs& inputs = process.laws;
    if (goal.kind == Kind::exceedance)
      return crossing_rows(process, goal.threshold, random, hints_);
    if (goal.kind == Kind::region)
      return pointwise(process,
                       {process, goal.points(thin(goal.points.rows(), 1000), Eigen::indexing::all)},
                       execution);
    if (goal.kind == Kind::sobol && !inputs.dependent())
      return dense::product(index_rows(process, random), process.errors.root);
    const Sample sample(process, points_of(inputs, Lattice(8191, inputs.size()).normals(random)));
    const Vector weights = goal.kind == Kind::mean ? Vector::Ones(sample.y.size())
                                                   : Vector(sample.y.array() - sample.y.mean());
    return dense::product(sample.rows(process, weights), process.errors.root);
  }

  const std::vector<Process>& processes_;
  std::vector<Matrix> grams_;
  Points hints_;
};

// Half the logarithm of the whole variance over the part that teaches nothing.
class InformationGain final : public Criterion {
 public:
  explicit InformationGain(const std::vector<Process>& processes) : processes_(processes) {
    for (const Process& process : processes)
      floors_.push_back(1e-12 * mean_square(process.errors.basis, process.errors.root) +
                        least_gain);
  }

  Vector log_gain(const std::vector<Moments>& at, std::vector<Moments>* by) const override {
    Vector sum = Vector::Constant(at[0].mean.size(), least_gain);
    for (std::size_t p = 0; p < at.size(); ++p) {
      const double unshared = processes_[p].unshared() + floors_[p];
      const Eigen::ArrayXd shared = dense::row_squares(at[p].features);
      sum.array() += (shared / unshared).log1p() / 2;
      if (by != nullptr)
        by->push_back(
            {Vector::Zero(sum.size()), at[p].features.array().colwise() / (shared + unshared)});
    }
    for (std::size_t p = 0; by != nullptr && p < at.size(); ++p)
      (*by)[p].features.array().colwise() /= sum.array();
    return sum.array().log();
  }

  void plan(const std::vector<Moments>&, const std::vector<Conditioning>&) override {}

 private:
  const std::vector<Process>& processes_;
  std::vector<double> floors_;
};

}  // namespace

std::unique_ptr<Criterion> variance_reduction(const std::vector<Process>& processes,
                                              const Vector& weights, const Goal& goal,
                                              Random& random, const Execution& execution) {
  return std::make_unique<VarianceReduction>(processes, weights, goal, random, execution);
}

std::unique_ptr<Criterion> error_reduction(const std::vector<Process>& processes,
                                           const ErrorRows& rows, const Execution& execution) {
  return std::make_unique<VarianceReduction>(processes, rows, execution);
}

std::unique_ptr<Criterion> information_gain(const std::vector<Process>& processes) {
  return std::make_unique<InformationGain>(processes);
}

}  // namespace bayeschaos
