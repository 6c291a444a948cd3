#include "posterior/shortlist.hpp"

#include "kernels/gated.hpp"
#include "posterior/spread.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// Each member then has boundaries of its own, and none can stand for another there.
bool has_regimes(const Group& group) {
  for (const Parts& parts : group.state.draws) {
    for (const auto& kernel : parts.kernels) {
      if (kernel->tag() == GatedKernel::name) return true;
    }
  }
  return false;
}

// Most are from the inputs' law. A sixth lie further out, and a sixth beside runs.
Points test_points(const Group& group, Index count) {
  const Rows& rows = group.data->rows;
  Matrix scores = Random(0, Stream::points, 3).normals(count, rows.inputs.size());
  scores.bottomRows(count / 6) *= 1.6;
  Points x = rows.inputs.from_scores(scores.cwiseMax(-6).cwiseMin(6));
  for (Index k = 0; k < count / 6 && rows.x.rows() > 0; ++k) {
    const auto run = rows.x.row(k * rows.x.rows() / (count / 6));
    for (Index i = 0; i < x.cols(); ++i)
      x(k, i) = run[i] + (rows.inputs.law(i).only_atoms() ? 0 : 0.1 * (x(k, i) - run[i]));
  }
  return x;
}

// From a Gram matrix and the products with the target. The most negative weight is dropped until
// there is none.
Vector positive_fit(const Matrix& gram, const Vector& products, std::vector<Index> columns) {
  Vector weights = Vector::Zero(products.size());
  while (!columns.empty()) {
    const Matrix own = gram(columns, columns);
    const Matrix factor = dense::jittered_cholesky(own, (1e-9 * own.diagonal()).cwiseMax(1e-100));
    Matrix solved = products(columns).transpose();
    dense::forward_solve_rows(solved, factor);
    dense::back_solve_rows(solved, factor);
    if (Index worst = 0; solved.row(0).minCoeff(&worst) < 0) {
      columns.erase(columns.begin() + worst);
      continue;
    }
    weights(columns) = solved.transpose();
    break;
  }
  return weights;
}

class Matching {
 public:
  Matching(const Group& group, const FunctionPart& predictor, const Points& x,
           const Execution& execution)
      : group_(group), count_(static_cast<Index>(group.members.size())) {
    std::vector<Index> places{first_varying(group)};
    for (const Index k : thin(group.size(), 3)) {
      if (k != places[0] && !group.runs.constant[k]) places.push_back(k);
    }
    const Matrix values =
        dense::product(predictor.basis.evaluate(predictor.coefficients, x, execution),
                       Matrix(predictor.map->loadings(Eigen::indexing::all, places)))
            .rowwise() +
        predictor.map->scale.offset(places);
    const Rows points(group.data->rows.inputs, x);
    columns_.resize(values.size(), 2 * count_);
    parallel_ranges(count_, 8, execution, [&](Index first, Index count) {
      FeatureCache cache;
      for (Index k = first; k < first + count; ++k) {
        const MemberSpread own(group, group.members[k], points, values, places, cache);
        columns_.col(k) = own.variances.reshaped();
        columns_.col(count_ + k) = own.gaps.reshaped();
      }
    });
    wholes_ = columns_.rowwise().sum().array() / static_cast<double>(count_) + 1e-300;
    columns_.array().colwise() /= wholes_;
    gram_ = dense::product(columns_.transpose(), columns_);
    sums_ = columns_.colwise().sum();
    weights_.setZero(2 * count_);
    values_ = widened(values.col(0));
  }

  // (points) The mixture's variance in the first output, and then in others.
  const Eigen::ArrayXd& wholes() const { return wholes_; }
  bool is_sound() const { return gram_.allFinite() && values_.lowest < values_.highest; }
  // The root mean square of the relative error in the standard deviation.
  double error() const { return std::sqrt(std::max(1 - gain(weights_), 0.0)) / 2; }

  // Takes the member that mends most: whole, or else its gap alone. False if none mends anything.
  bool add(bool whole) {
    std::vector<Index> best;
    for (Index k = 0; k < count_; ++k) {
      if (std::count(chosen_.begin(), chosen_.end(), count_ + k) > 0) continue;
      std::vector<Index> trial = chosen_;
      trial.push_back(count_ + k);
      if (whole) trial.push_back(k);
      const Vector weights = positive_fit(gram_, sums_, trial);
      if (gain(weights) > gain(weights_)) std::tie(best, weights_) = std::tie(trial, weights);
    }
    if (!best.empty()) chosen_ = best;
    return !best.empty();
  }

  // The shares of the standard deviations make up what the gaps leave of the even part of the
  // variance, as predictions have it.
  Shortlist list(Index points) const {
    std::vector<Index> members;
    std::vector<Index> with_variance;
    for (Index k = 0; k < count_; ++k) {
      if (weights_[k] > 0) with_variance.push_back(k);
      if (weights_[k] > 0 || weights_[count_ + k] > 0) members.push_back(k);
    }
    const Matrix stds = columns_.leftCols(count_).cwiseSqrt();
    const Vector unlisted = 1 / static_cast<double>(count_) - weights_.tail(count_).array();
    const Vector target =
        (stds.rowwise().mean().cwiseAbs2() +
         dense::product(columns_.rightCols(count_), unlisted) / scale_evenness(group_))
            .cwiseMax(0)
            .cwiseSqrt();
    const Vector std_shares = positive_fit(dense::product(stds.transpose(), stds),
                                           dense::product(stds.transpose(), target), with_variance);
    const Eigen::ArrayXd matched = dense::product(columns_, weights_).array() * wholes_;
    return {members,
            weights_(members),
            weights_.tail(count_)(members),
            std_shares(members),
            values_,
            widened((matched.head(points) + 1e-300).log())};
  }

 private:
  static Range widened(const Eigen::ArrayXd& values) {
    const double margin = (values.maxCoeff() - values.minCoeff()) / 20;
    return {values.minCoeff() - margin, values.maxCoeff() + margin};
  }
  // The share of the squares that least squares explains.
  double gain(const Vector& weights) const {
    return weights.dot(sums_) / static_cast<double>(columns_.rows());
  }

  const Group& group_;
  Index count_;
  Matrix columns_;  // Each member's variance, and then each one's gap, over the mixture's variance.
  Eigen::ArrayXd wholes_;
  Matrix gram_;
  Vector sums_;
  Range values_;
  std::vector<Index> chosen_;
  Vector weights_;
};

}  // namespace

std::optional<Shortlist> shortlist_of(const Group& group, const FunctionPart& predictor,
                                      const Execution& execution) {
  constexpr Index points = 192;
  // With few rows a member costs little, so more of them are kept.
  const double tolerance = std::clamp(1e-5 * std::pow(group.data->rows.size(), 2), 0.02, 0.08);
  const auto most = std::min<std::size_t>(group.members.size() / 2, 12);
  if (most == 0 || has_regimes(group)) return std::nullopt;
  Matching matching(group, predictor, test_points(group, points), execution);
  for (std::size_t count = 0; count < most && matching.is_sound() && matching.add(true); ++count) {
    if (matching.error() > tolerance) continue;
    Shortlist list = matching.list(points);
    if (list.log_variances.lowest < list.log_variances.highest) return list;
  }
  return std::nullopt;
}

// With regimes, as many more points lie where the error bars are widest: along the boundaries.
Shortlist closest_list(const Group& group, const FunctionPart& predictor, Index most,
                       const Execution& execution) {
  constexpr Index points = 800;
  constexpr double tolerance = 0.008;
  const auto count = static_cast<Index>(group.members.size());
  if (count == 1 || (has_regimes(group) && most >= count)) return evenly_listed(group, count);
  Points x = test_points(group, points);
  if (has_regimes(group)) {
    const Points more = test_points(group, 10 * points);
    std::vector<Index> widest =
        falling_order(Matching(group, predictor, more, execution).wholes().head(more.rows()));
    widest.resize(points);
    x = dense::stacked<Points>(x, more(widest, Eigen::indexing::all));
  }
  Matching matching(group, predictor, x, execution);
  if (!matching.is_sound()) return evenly_listed(group, most);
  for (Index k = 0; k < 24 && matching.error() > tolerance && matching.add(k < most);) ++k;
  return matching.list(x.rows());
}

}  // namespace bayeschaos
