#include "fields/registration.hpp"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

#include "fields/encoding.hpp"
#include "support/dense.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

constexpr Index piece_count = 16;

// One run's cells.
struct Trace {
  Trace(const FieldRuns& runs, Index run, Index most = 1000) {
    const std::vector<Index> all = runs.known(run);
    std::vector<Index> columns = thin(static_cast<Index>(all.size()), most);
    for (Index& k : columns) k = all[k];
    t = runs.positions(columns);
    y = runs.y(run, columns);
    y.array() -= y.mean();
  }

  // Blurred until white noise, which fourth differences show, is a small part of its steps.
  Trace without_noise() const {
    Trace smooth = *this;
    const Index size = y.size();
    if (size < 16) return smooth;
    const auto steps = [](const Vector& v) -> Vector {
      return v.tail(v.size() - 1) - v.head(v.size() - 1);
    };
    const double noise = order_statistic(steps(steps(steps(steps(y)))).cwiseAbs2(), 0.5) / 32;
    for (int pass = 0; pass < size; ++pass) {
      const double left = noise * static_cast<double>(size) * 0.4 / std::pow(pass + 0.35, 1.5);
      if (left <= 0.02 * steps(smooth.y).squaredNorm()) break;
      smooth.y.segment(1, size - 2) += steps(steps(smooth.y)) / 4;
      smooth.y[0] = (smooth.y[0] + smooth.y[1]) / 2;
      smooth.y[size - 1] = (smooth.y[size - 1] + smooth.y[size - 2]) / 2;
    }
    return smooth;
  }

  Vector t;
  Vector y;  // Less their mean.
};

// The mean and the standard deviation of the position, weighted by the squared slope.
Eigen::Vector2d activity_of(const Vector& t, const Vector& y) {
  const Index steps = t.size() - 1;
  const Eigen::ArrayXd widths = t.tail(steps) - t.head(steps);
  const Eigen::ArrayXd middles = (t.tail(steps) + t.head(steps)) / 2;
  Eigen::ArrayXd weights = (y.tail(steps) - y.head(steps)).array().square() / widths + 1e-300;
  if (steps == 0) return {t[0], 0};
  weights /= weights.sum();
  const double centre = (weights * middles).sum();
  return {centre, std::sqrt((weights * ((middles - centre).square() + widths.square())).sum())};
}

// They are closer together where the curve changes more.
Vector knots_of(const Trace& trace) {
  const Index steps = trace.t.size() - 1;
  const auto summed = [&](const Eigen::ArrayXd& each) {
    Vector sums = Vector::Zero(steps + 1);
    std::partial_sum(each.begin(), each.end(), sums.begin() + 1);
    return Vector(sums / sums[steps]);
  };
  const Eigen::ArrayXd changes = (trace.y.tail(steps) - trace.y.head(steps)).array().abs();
  const Vector change = summed(changes + 1e-6 * changes.mean());
  const Vector ends = broken_line(change, trace.t, Vector{{0.02, 0.98}});
  const Vector even =
      ((trace.t.array() - ends[0]) / (ends[1] - ends[0])).max(0.0).min(1.0).matrix();
  return broken_line(0.7 * change + 0.3 * even, trace.t,
                     Vector::LinSpaced(piece_count + 1, 0.03, 0.97));
}

Matrix cosine_paces(Index count) {
  return Matrix::NullaryExpr(piece_count, count, [](Index i, Index j) {
    return std::cos(pi * static_cast<double>(j) * (static_cast<double>(i) + 0.5) / piece_count);
  });
}

// What is expected of the runs' misfits, gains and timings.
struct Expectation {
  double misfit;  // A mean square.
  double gain_variance;
  Matrix timings;  // (runs, size)
  Vector stds;     // (size)
};

// One run against the template. The energy is twice minus a log posterior.
class Match {
 public:
  Match(const Alignment& alignment, const Trace& trace, const Expectation& expected, Index run)
      : alignment_(alignment),
        trace_(trace),
        expected_(expected),
        centre_(expected.timings.row(run)),
        // Residuals are smooth, and worth only a few independent ones.
        precision_(8 / (expected.misfit * static_cast<double>(trace.t.size()))) {}

  double energy(const Vector& timing, Vector* slopes = nullptr) {
    shape_ = alignment_.axis(alignment_.typical.data(), Timing(alignment_, timing).places(trace_.t),
                             slopes);
    shape_.array() -= shape_.mean();
    gain = (precision_ * shape_.dot(trace_.y) + 1 / expected_.gain_variance) /
           (precision_ * shape_.squaredNorm() + 1 / expected_.gain_variance);
    const double squares = (trace_.y - gain * shape_).squaredNorm();
    misfit = squares / static_cast<double>(shape_.size());
    return precision_ * squares + std::pow(gain - 1, 2) / expected_.gain_variance +
           (timing - centre_).cwiseQuotient(expected_.stds).squaredNorm();
  }

  double descend(Vector& timing, int steps) {
    Vector slopes;
    double least = energy(timing, &slopes);
    for (int step = 0; step < steps; ++step) {
      Vector change = newton_step(timing, slopes);
      double trial = energy(timing + change, &slopes);
      for (int cut = 0; cut < 5 && !(trial < least); ++cut)
        trial = energy(timing + (change /= 3), &slopes);
      if (!(trial < least)) break;
      timing += change;
      if (std::exchange(least, trial) - trial < 1e-7) break;
    }
    return least;
  }

  double gain = 1;  // At the last timing.
  double misfit = 0;

 private:
  // In the timing, over its standard deviations, and in the gain.
  Vector newton_step(const Vector& timing, const Vector& slopes) const {
    const Index size = timing.size();
    Matrix design(shape_.size(), size + 1);
    design << gain * slopes.asDiagonal() * Timing(alignment_, timing).slopes(trace_.t) *
                  expected_.stds.asDiagonal(),
        shape_ * std::sqrt(expected_.gain_variance);
    design.rowwise() -= Eigen::RowVectorXd(design.colwise().mean());
    Vector scores(size + 1);
    scores << (timing - centre_).cwiseQuotient(expected_.stds),
        (gain - 1) / std::sqrt(expected_.gain_variance);
    Matrix curvature = precision_ * dense::product(design.transpose(), design);
    curvature.diagonal().array() += 1;
    const Vector pull = precision_ * Vector(design.transpose() * (trace_.y - gain * shape_));
    return curvature.ldlt().solve(pull - scores).head(size).cwiseProduct(expected_.stds);
  }

  const Alignment& alignment_;
  const Trace& trace_;
  const Expectation& expected_;
  Vector centre_;
  double precision_;
  Vector shape_;
};

// What is expected before any run is matched.
Expectation vague_expectation(const Alignment& alignment, const FieldRuns& runs) {
  const double variance = (alignment.typical.array() - alignment.typical.mean()).square().mean();
  Expectation expected{0.02 * variance, 0.25, Matrix::Zero(runs.size(), alignment.size()),
                       Vector::Constant(alignment.size(), 1)};
  expected.stds[0] = runs.positions[runs.positions.size() - 1] - runs.positions[0];
  expected.timings.col(0).setConstant(alignment.knots[piece_count / 2]);
  return expected;
}

// A curve that rings has many local optima, so stretches are tried in small steps: each with shifts
// about the run's activity, or else with the one that holds a position still.
Matrix searched_timings(const Alignment& alignment, const FieldRuns& runs,
                        std::optional<double> still = std::nullopt) {
  const Eigen::Vector2d usual = activity_of(alignment.axis.nodes(), alignment.typical);
  const Expectation expected = vague_expectation(alignment, runs);
  const double middle = alignment.knots[piece_count / 2];
  const int stretches = alignment.size() == 1 ? 0 : still ? 50 : 14;
  const int shifts = still ? 0 : 6;
  Matrix timings = expected.timings;
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    const Trace coarse(runs, run, 200);
    const double centre = activity_of(trace.t, trace.without_noise().y)[0];
    Match match(alignment, coarse, expected, run);
    std::pair<double, Vector> best{HUGE_VAL, expected.timings.row(run)};
    for (int k = -stretches; k <= stretches; ++k) {
      const double log_stretch = (still ? 0.03 : 0.07) * k;
      Vector timing = Vector::Zero(alignment.size());
      if (k != 0) timing[1] = log_stretch;
      for (int j = -shifts; j <= shifts; ++j) {
        timing[0] = still.value_or(centre) +
                    std::exp(log_stretch) * (middle - still.value_or(usual[0]) + usual[1] * j / 5);
        if (const double energy = match.energy(timing); energy < best.first)
          best = {energy, timing};
      }
    }
    if (!still) Match(alignment, trace, expected, run).descend(best.second, 8);
    timings.row(run) = best.second;
  }
  return timings;
}

// Those that take the template's knots nearest to each run's own, by Gauss-Newton steps.
Matrix matched_timings(const Alignment& alignment, const FieldRuns& runs) {
  Matrix timings = vague_expectation(alignment, runs).timings;
  const double reach = alignment.knots[piece_count] - alignment.knots[0];
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    if (trace.t.size() < 4 || trace.y.maxCoeff() == trace.y.minCoeff()) continue;
    const Vector knots = knots_of(trace.without_noise());
    Vector numbers = Vector::Zero(alignment.size());
    numbers[0] = knots[piece_count / 2];
    for (int step = 0; step < 8; ++step) {
      const Timing timing(alignment, numbers);
      const Vector misses = alignment.knots - timing.places(knots);
      const Matrix slopes = timing.slopes(knots);
      Matrix curvature = dense::product(slopes.transpose(), slopes);
      curvature.diagonal().tail(numbers.size() - 1).array() += 0.01 * reach * reach;
      numbers += 0.7 * curvature.ldlt().solve(Vector(slopes.transpose() * misses));
    }
    if (numbers.allFinite()) timings.row(run) = numbers;
  }
  return timings;
}

// (runs, size) Each run's timing as the others predict it, by a parabola in each input. Runs that
// were laid on the wrong feature of the template lose their weight. `stds` gets the usual misses.
Matrix consensus(const Matrix& t, const Matrix& timings, const Vector& least, Vector& stds) {
  Matrix features(t.rows(), 1 + 2 * t.cols());
  features << Vector::Constant(t.rows(), 100), t, t.cwiseAbs2() / 6;
  const Eigen::RowVectorXd medians = Eigen::RowVectorXd::NullaryExpr(
      timings.cols(), [&](Index j) { return order_statistic(timings.col(j), 0.5); });
  const Matrix centred = timings.rowwise() - medians;
  Matrix misses = centred;
  Vector weights = Vector::Ones(t.rows());
  for (int round = 0; round < 10; ++round) {
    stds = Vector::NullaryExpr(timings.cols(), [&](Index j) {
      return 1.5 * order_statistic(misses.col(j).cwiseAbs(), 0.5) + least[j];
    });
    const Vector squares = dense::row_squares(misses * stds.cwiseInverse().asDiagonal());
    weights = (1 + squares.array() / (4 * static_cast<double>(stds.size()))).inverse().square();
    const Matrix weighted = weights.asDiagonal() * features;
    Matrix gram = dense::product(features.transpose(), weighted);
    gram.diagonal().array() += 0.02 * static_cast<double>(t.cols());
    const Matrix smoother = gram.ldlt().solve(weighted.transpose());
    const Eigen::ArrayXd leverages = features.cwiseProduct(smoother.transpose()).rowwise().sum();
    misses = centred - dense::product(features, dense::product(smoother, centred));
    misses.array().colwise() /= (1 - leverages).max(1e-6);
  }
  return timings - misses;
}

// From the runs as they are timed now. `gains` gets each one's.
Expectation expectation_of(const Registration& now, const FieldRuns& runs, Vector& gains) {
  const Alignment& alignment = now.alignment;
  const double variance = (alignment.typical.array() - alignment.typical.mean()).square().mean();
  Expectation expected{1e-3 * variance, 1, now.timings, Vector::Ones(alignment.size())};
  Vector misfits(runs.size());
  gains.resize(runs.size());
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    Match match(alignment, trace, expected, run);
    match.energy(now.timings.row(run));
    std::tie(misfits[run], gains[run]) = std::tie(match.misfit, match.gain);
  }
  expected.misfit = std::max(order_statistic(misfits, 0.5), 1e-7 * variance);
  expected.gain_variance = (gains.array() - 1).square().mean() + 1e-4;

  Vector least = Vector::Constant(alignment.size(), 0.005);
  least[0] *= alignment.knots[piece_count] - alignment.knots[0];
  expected.timings = consensus(runs.t, now.timings, least, expected.stds);
  expected.stds *= 2;

  return expected;
}

// From where it is, and from where it is expected.
void improve_timings(Registration& now, const FieldRuns& runs, const Expectation& expected) {
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    Match match(now.alignment, trace, expected, run);
    Vector own = now.timings.row(run);
    Vector other = expected.timings.row(run);
    const double least = match.descend(own, 15);
    if (match.descend(other, 4) < least - 0.01) match.descend(own = other, 15);
    now.timings.row(run) = own;
  }
}

// By least squares on the steps between nodes, since few runs reach the template's ends.
void improve_template(Registration& now, const FieldRuns& runs, const Vector& gains) {
  now.alignment = spanning(now, runs);
  const Resampled table(runs, now.alignment, now.timings);
  Vector& typical = now.alignment.typical;
  for (Index k = 1; k < typical.size(); ++k) {
    const Vector weights = (table.known.col(k) && table.known.col(k - 1)).select(gains, 0);
    const Vector steps = table.values.col(k) - table.values.col(k - 1);
    const Vector used = weights.isZero(0) ? gains : weights;
    typical[k] = typical[k - 1] + used.dot(steps) / (used.squaredNorm() + 0.01);
  }
}

void refine(Registration& now, const FieldRuns& runs, int rounds, bool new_template) {
  Vector gains;
  for (int round = 0; round < rounds; ++round) {
    if (new_template) {
      expectation_of(now, runs, gains);
      improve_template(now, runs, gains);
    }
    improve_timings(now, runs, expectation_of(now, runs, gains));
  }
}

// The run whose activity, size and extent are the most usual.
Index usual_run(const FieldRuns& runs) {
  Matrix traits(runs.size(), 4);
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    traits.row(run) << activity_of(trace.t, trace.without_noise().y).transpose(), trace.y.norm(),
        trace.t[trace.t.size() - 1] - trace.t[0];
  }
  for (auto trait : traits.colwise()) {
    trait.array() -= order_statistic(trait, 0.5);
    trait /= order_statistic(trait.cwiseAbs(), 0.5) + 0.01 * trait.cwiseAbs().mean() + 1e-300;
  }
  Index run = 0;
  traits.cwiseAbs().rowwise().sum().minCoeff(&run);
  return run;
}

}  // namespace

std::optional<Registration> register_runs(const FieldRuns& runs, Guess guess, Index size) {
  const Trace usual = Trace(runs, usual_run(runs)).without_noise();
  if (usual.t.size() < 4 || usual.y.maxCoeff() == usual.y.minCoeff()) return std::nullopt;
  Registration found{{knots_of(usual), cosine_paces(size - 1), Spline(usual.t), usual.y}, {}};
  found.timings = guess == Guess::knots ? matched_timings(found.alignment, runs)
                  : guess == Guess::start
                      ? searched_timings(found.alignment, runs, runs.positions[0])
                      : searched_timings(found.alignment, runs);
  refine(found, runs, 2, false);
  refine(found, runs, 3, true);
  return found;
}

Registration resized(const FieldRuns& runs, Registration from, Index size) {
  const Index before = from.alignment.size();
  from.alignment.paces = cosine_paces(size - 1);
  from.timings.conservativeResizeLike(Matrix::Zero(runs.size(), size));
  if (size > before) {
    Vector gains;
    Expectation expected = expectation_of(from, runs, gains);
    expected.stds.tail(size - before).setConstant(0.3);
    improve_timings(from, runs, expected);
  }
  refine(from, runs, 3, true);
  return from;
}

Registration loosened(const FieldRuns& runs, Registration now) {
  Vector gains;
  Expectation expected = expectation_of(now, runs, gains);
  expected.stds *= 8;
  for (Index run = 0; run < runs.size(); ++run) {
    const Trace trace(runs, run);
    Vector timing = now.timings.row(run);
    Match(now.alignment, trace, expected, run).descend(timing, 30);
    now.timings.row(run) = timing;
  }
  return now;
}

// Of the guesses, the one is kept whose timings follow the inputs most closely, and fit best.
Matrix timings_on(const Alignment& alignment, const FieldRuns& runs) {
  std::pair<double, Matrix> best{HUGE_VAL, vague_expectation(alignment, runs).timings};
  for (const Matrix& guess :
       {searched_timings(alignment, runs), searched_timings(alignment, runs, runs.positions[0]),
        matched_timings(alignment, runs)}) {
    Registration found{alignment, guess};
    refine(found, runs, 3, false);
    Vector gains;
    const Expectation expected = expectation_of(found, runs, gains);
    const Eigen::ArrayXd misses = (found.timings - expected.timings).colwise().norm().transpose();
    const double doubt = std::log(expected.misfit) + (misses + expected.stds.array()).log().sum();
    if (doubt < best.first) best = {doubt, found.timings};
  }
  return best.second;
}

// The nodes are the positions, halved if they are few, and go on evenly past both ends.
Alignment spanning(const Registration& registration, const FieldRuns& runs) {
  const Index given = runs.positions.size();
  const Index count = std::min<Index>(2 * given - 1, 2000);
  const auto last = static_cast<double>(given - 1);
  const Vector inner = broken_line(Vector::LinSpaced(given, 0, last), runs.positions,
                                   Vector::LinSpaced(count, 0, last));
  Range reach{inner[0], inner[count - 1]};
  for (const auto& timing : registration.timings.rowwise()) {
    const Vector ends =
        Timing(registration.alignment, timing).places(Vector{{inner[0], inner[count - 1]}});
    reach = {std::min(reach.lowest, ends[0]), std::max(reach.highest, ends[1])};
  }
  // Other inputs may reach a little further.
  reach = {1.15 * reach.lowest - 0.15 * inner[0], 1.15 * reach.highest - 0.15 * inner[count - 1]};
  // Steps widen if the far end would otherwise take more nodes than all the positions.
  const auto beyond = [&](double distance, double step) -> Vector {
    const Index steps =
        std::min(static_cast<Index>(std::clamp(distance / step, 0.0, 1e6)) + 2, count);
    const Eigen::ArrayXd k = Eigen::ArrayXd::LinSpaced(steps, 1, static_cast<double>(steps));
    const double lacking = std::max(0.0, distance - step * static_cast<double>(steps));
    return step * k + lacking * (k / static_cast<double>(steps)).cube();
  };
  const Vector before = beyond(inner[0] - reach.lowest, inner[1] - inner[0]);
  const Vector after =
      beyond(reach.highest - inner[count - 1], inner[count - 1] - inner[count - 2]);
  Vector nodes(before.size() + count + after.size());
  nodes << inner[0] - before.reverse().array(), inner, inner[count - 1] + after.array();
  const Alignment& old = registration.alignment;
  return {old.knots, old.paces, Spline(nodes), old.axis(old.typical.data(), nodes)};
}

}  // namespace bayeschaos
