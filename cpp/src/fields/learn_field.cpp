#include "fields/learn_field.hpp"

#include <set>

#include "fields/encoding.hpp"
#include "fields/limits.hpp"
#include "fields/registration.hpp"
#include "fields/screen.hpp"

namespace bayeschaos {
namespace {

constexpr Index most_alone = 8;
// With fewer runs, leaving one out cannot tell forms apart.
constexpr Index least_screened = 6;
// A form must cut the error to this share to replace a simpler one.
constexpr double required_gain = 0.93;

Field bare_form(const FieldRuns& runs, const std::optional<Alignment>& alignment = {}) {
  Field form;
  form.alignment = alignment;
  form.positions = runs.positions;
  form.one_quantity = runs.units.minCoeff() == runs.units.maxCoeff();
  form.outputs = natural_order(runs.y.cols());
  form.rest.setZero(form.size());
  set_limits(runs, form);
  return form;
}

// Few enough for many forms to be tried, and with no repeats, which would predict each other.
FieldRuns screened_part(const FieldRuns& runs) {
  std::set<std::vector<double>> seen;
  std::vector<Index> distinct;
  const std::vector<Index> outputs = thin(runs.y.cols(), 1000);
  for (const Index run : thin(runs.size(), 2000)) {
    if (!runs.y(run, outputs).array().isNaN().all() &&
        seen.emplace(runs.t.row(run).begin(), runs.t.row(run).end()).second)
      distinct.push_back(run);
  }
  std::vector<Index> chosen = thin(static_cast<Index>(distinct.size()), 100);
  for (Index& k : chosen) k = distinct[k];
  return runs.part(chosen, outputs);
}

Screen screen_for(const FieldRuns& runs) {
  Encoding plain(runs, bare_form(runs), Matrix(runs.size(), 0));
  const Vector variances = plain.add_components(most_alone, 0);
  if (variances.size() == 0) return {runs.t, runs.t};
  return {runs.t, plain.latent * variances.cwiseSqrt().asDiagonal()};
}

struct Trial {
  Trial(const FieldRuns& runs, const Screen& screen, std::optional<Registration> aligned, bool logs)
      : registration(std::move(aligned)), logarithm(logs) {
    Encoding encoding = encode(runs, registration ? registration->timings : Matrix(runs.size(), 0));
    variances = encoding.add_components(runs.size(), 0);
    errors = runs.errors(encoding.field(screen.left_out(encoding.latent)));
  }

  Encoding encode(const FieldRuns& runs, const Matrix& timings) const {
    Field form = registration ? bare_form(runs, spanning({registration->alignment, timings}, runs))
                              : bare_form(runs);
    form.logarithm = logarithm;
    return {runs, std::move(form), timings};
  }
  Index size() const { return registration ? registration->alignment.size() : 0; }
  double error() const { return errors.allFinite() ? errors.mean() : HUGE_VAL; }

  std::optional<Registration> registration;
  bool logarithm;
  Vector variances;  // Of its components.
  Vector errors;
  bool by_count = false;  // Whether positions are counted, and not measured.
};

// A tail that falls without end would make a logarithm all about that tail.
bool has_logarithm(const FieldRuns& runs) {
  const Eigen::ArrayXXd sizes = runs.y * runs.units.cwiseInverse().asDiagonal();
  return sizes.minCoeff<Eigen::PropagateNumbers>() >
         1e-16 * std::abs(sizes.maxCoeff<Eigen::PropagateNumbers>());
}

// As it is, or with a logarithm.
Trial on_best_scale(const FieldRuns& runs, const Screen& screen, const Trial& plain) {
  const Trial logs(runs, screen, plain.registration, true);
  return logs.error() < required_gain * plain.error() ? logs : plain;
}

// Each size of timing starts from the best smaller one, and some from guesses of their own too.
std::optional<Trial> best_aligned(const FieldRuns& runs, const Screen& screen, bool may_log,
                                  double to_beat, const Execution& execution) {
  std::optional<Trial> best;
  const auto offer = [&](const std::optional<Registration>& registration) {
    execution.check();
    if (!registration) return HUGE_VAL;
    Trial trial(runs, screen, registration, false);
    const double error = trial.error();
    const bool larger = best && trial.size() > best->size();
    if (!best || error < (larger ? required_gain : 1) * best->error()) best = std::move(trial);
    return error;
  };
  for (const Guess guess : {Guess::search, Guess::start, Guess::knots})
    offer(register_runs(runs, guess, 2));
  if (!best || !best->registration) return std::nullopt;
  Registration last = *best->registration;
  offer(loosened(runs, last));
  const Registration shifted = resized(runs, last, 1);
  offer(shifted);
  offer(loosened(runs, shifted));
  for (const Index size : {3, 4, 6}) {
    if (best->registration && best->size() > 1) last = *best->registration;
    double error = offer(resized(runs, last, size));
    // Several features that move each in its own way are beyond a shift and a stretch.
    if (best->error() > to_beat / 4)
      error = std::min(error, offer(register_runs(runs, Guess::knots, size)));
    else if (error > best->error())
      break;
    if (size > 3 && error > to_beat) break;
  }
  if (best->registration && best->size() > 2) offer(loosened(runs, *best->registration));
  return may_log ? on_best_scale(runs, screen, *best) : best;
}

FieldRuns counted(FieldRuns runs, Index outputs) {
  const std::vector<Index> places = thin(outputs, runs.y.cols());
  runs.positions = Vector::NullaryExpr(runs.y.cols(), [&](Index k) { return places[k]; });
  return runs;
}

// Features may move evenly along uneven positions, such as frequencies spaced by their logarithm.
bool is_uneven(const Vector& positions) {
  const Index size = positions.size();
  const Vector even = Vector::LinSpaced(size, positions[0], positions[size - 1]);
  return (positions - even).lpNorm<Eigen::Infinity>() > 0.1 * (positions[size - 1] - positions[0]);
}

LearnedField finished(const FieldRuns& runs, const Trial& trial, const Matrix& timings) {
  const double error = trial.errors.squaredNorm() / static_cast<double>(trial.errors.size());
  const Index count = trial.variances.size();
  const Index alone =
      count <= most_alone / 2 ? count : (trial.variances.array() > 0.01 * error).count();
  Encoding encoding = trial.encode(runs, timings);
  encoding.add_components(std::clamp<Index>(alone, 1, most_alone), 0);
  encoding.field.alone = encoding.field.latents();
  if (trial.registration)
    encoding.add_components(most_scores, 1e-5 * error);
  else
    encoding.add_components(most_scores, 1e-13, true);
  encoding.field.rest = rest_of(runs, encoding);
  return {std::move(encoding.field), std::move(encoding.latent)};
}

}  // namespace

Vector screened_errors(const FieldRuns& runs) {
  const FieldRuns some = screened_part(runs);
  return Trial(some, screen_for(some), std::nullopt, false).errors;
}

LearnedField learn_field(const FieldRuns& runs, bool transform, const Execution& execution) {
  const FieldRuns some = screened_part(runs);
  const Screen screen = screen_for(some);
  transform = transform && some.size() >= least_screened;
  const bool may_log = transform && has_logarithm(runs);
  Trial plain(some, screen, std::nullopt, false);
  // The statistics of very many outputs are found from few, which needs a line or a curve.
  if (may_log && (runs.ordered() || runs.y.cols() <= 1000))
    plain = on_best_scale(some, screen, plain);
  // Resampling has errors of its own, which a field of a few shapes can do without.
  const double whole = plain.variances.sum();
  const Index few = std::min({most_alone, some.size() / 4, plain.variances.size()});
  const bool exact = plain.error() <= 1e-4 * std::sqrt(whole) ||
                     plain.variances.head(few).sum() >= (1 - 1e-8) * whole;
  Trial best = plain;
  for (const bool by_count : {false, true}) {
    if (!transform || !runs.ordered() || exact || (by_count && !is_uneven(runs.positions))) break;
    std::optional<Trial> trial = best_aligned(by_count ? counted(some, runs.y.cols()) : some,
                                              screen, may_log, best.error(), execution);
    if (!trial || !(trial->error() < std::pow(required_gain, 2) * best.error())) continue;
    best = std::move(*trial);
    best.by_count = by_count;
  }
  if (const std::optional<Registration>& registration = best.registration) {
    const FieldRuns& along = best.by_count ? counted(runs, runs.y.cols()) : runs;
    LearnedField learned =
        finished(along, best,
                 some.size() == runs.size() ? registration->timings
                                            : timings_on(registration->alignment, along));
    // The nodes may be too few for detail that the screen did not see.
    const double lost = along.errors(learned.field(learned.latent)).mean();
    if (std::hypot(lost, best.error()) < plain.error()) return learned;
  }
  return finished(runs, plain, Matrix(runs.size(), 0));
}

LearnedField field_like(const Field& base, Index kept, Index most, const FieldRuns& runs) {
  Field form = bare_form(runs, base.alignment);
  form.logarithm = base.logarithm;
  Encoding encoding(runs, form,
                    base.alignment ? timings_on(*base.alignment, runs) : Matrix(runs.size(), 0));
  encoding.add_shapes(base.shapes.leftCols(1 + kept - base.timings()));
  encoding.field.alone = kept;
  encoding.add_components(most, base.alignment ? 0 : 1e-13, !base.alignment);
  encoding.field.rest = rest_of(runs, encoding);
  return {std::move(encoding.field), std::move(encoding.latent)};
}

}  // namespace bayeschaos
