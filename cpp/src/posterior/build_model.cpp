// The way of a fit: each field is encoded as latent functions, and those are fitted as a plain
// model, together with the outputs that are in no field.
#include <algorithm>

#include "fields/choose_runs.hpp"
#include "posterior/cheaper_fields.hpp"
#include "posterior/field_doubts.hpp"
#include "posterior/latent_problem.hpp"
#include "posterior/other_laws.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// With a cheaper simulator each latent function is fitted alone, so there are fewer.
constexpr Index most_inherited = 24;
constexpr Index most_added = 12;

// An angle is unwrapped on its own, so it is in no field. Under a fixed basis or on their own
// scale, outputs need latent functions only to fill their gaps.
std::vector<Segment> segments_of(const Problem& problem) {
  const Index gaps = problem.y.array().isNaN().count() -
                     problem.y.cols() * problem.y.array().isNaN().rowwise().all().count();
  if (!problem.may_share() || (!problem.may_warp() && gaps == 0) ||
      problem.periodic_outputs() > Problem::few_outputs)
    return {};
  std::vector<Segment> segments;
  for (const Segment& whole : divide_outputs(problem)) {
    Segment part{{}, {}, whole.one_quantity};
    std::vector<Index> kept;
    for (std::size_t k = 0; k < whole.outputs.size(); ++k) {
      if (problem.output(whole.outputs[k]).period > 0) continue;
      kept.push_back(static_cast<Index>(k));
      part.outputs.push_back(whole.outputs[k]);
    }
    if (whole.positions.size() > 0) part.positions = whole.positions(kept);
    if (static_cast<Index>(kept.size()) >= Segment::shortest) segments.push_back(std::move(part));
  }
  return segments;
}

// A shape is a weighted mean of the runs, and so has their noise over the root of their number.
// Only the shapes whose scores are more than noise carry that into predictions.
void add_noise_in_shapes(const Posterior& latent, Field& field) {
  const auto own = Eigen::seqN(field.first, field.latents());
  const Vector stds = latent.noise().value()(own);
  if (stds.isZero(0)) return;
  const std::vector<Index> rows = rows_with_values(latent.model().problem(), {field.first});
  const Matrix values = latent.y()(rows, own);
  const Spread noise = field.spread(values.colwise().mean(), stds.transpose());
  const double signals = (1 - stds.tail(field.scores()).array().square()).max(0.0).sum();
  field.rest =
      (field.rest.array().square() + signals / static_cast<double>(rows.size()) *
                                         (noise.above.array() * noise.below.array()).transpose())
          .sqrt();
}

class Composition {
 public:
  Composition(const Problem& problem, const Execution& execution)
      : problem_(problem), execution_(execution), values_(problem.y.rows(), 0) {}

  void learn(const Segment& segment) {
    const std::vector<Index> doubted = diverged_rows(problem_, segment, execution_);
    add(segment, doubted, {}, [&](const FieldRuns& runs) {
      require(runs.size() >= 3,
              "the fit of a curve or a field needs at least 3 distinct runs that did not fail, and "
              "has ",
              runs.size());
      return choose_runs(runs, problem_.may_warp(), execution_);
    });
  }

  // With the form of a field of `model`, which is an earlier fit or a cheaper simulator's.
  void follow(const Field& base, const Model& model, bool cheaper) {
    const Segment segment{base.outputs, base.positions, base.one_quantity};
    const Index kept = cheaper ? std::min(base.latents(), most_inherited) : base.alone;
    const auto names = model.latent().problem().options.labels.outputs.begin() + base.first;
    add(segment, cheaper ? diverged_rows(problem_, segment, execution_) : base.doubted,
        {names, names + kept}, [&](const FieldRuns& runs) {
          const std::vector<Index> used = runs_that_show(runs, 0.6);
          const Index most = !cheaper ? most_scores : used.size() >= 3 ? most_added : 0;
          return ChosenRuns{
              used,
              {},
              field_like(base, kept, most, runs.part(used, natural_order(runs.y.cols())))};
        });
  }

  std::shared_ptr<const Model> fitted(Problem& problem, const Model* before) {
    mixing_.pass_others(problem.y.cols());
    auto latent = build_plain_model(latent_problem(problem, mixing_, values_, names_),
                                    before != nullptr ? &before->latent() : nullptr, execution_);
    for (Field& field : mixing_.fields) add_noise_in_shapes(Posterior(latent), field);
    return std::make_shared<const Model>(std::move(problem), std::move(latent), std::move(mixing_),
                                         false);
  }

 private:
  void add(const Segment& segment, std::vector<Index> doubted, std::vector<std::string> names,
           const std::function<ChosenRuns(const FieldRuns&)>& encode) {
    const std::vector<Index> rows = rows_with_values(problem_, segment.outputs, doubted);
    // Only along a curve can the other outputs speak for one that no run has.
    if (rows.empty() || segment.positions.size() == 0 || problem_.options.cheaper)
      problem_.check_has_values(segment.outputs);
    ChosenRuns chosen = encode(runs_of(problem_, segment, rows));
    auto& [field, latent] = chosen.learned;
    for (Index& run : chosen.used) run = rows[run];
    for (const Index run : chosen.doubted) doubted.push_back(rows[run]);
    std::sort(doubted.begin(), doubted.end());
    // A field that does not vary still needs a function, to say so.
    if (latent.cols() == 0) {
      latent.setZero(latent.rows(), 1);
      field.shapes.conservativeResizeLike(Matrix::Zero(field.shapes.rows(), 2));
    }
    std::tie(field.outputs, field.first, field.doubted) =
        std::tuple(segment.outputs, values_.cols(), doubted);
    for (Index k = 0; k < field.size(); ++k) {
      const Range bounds = problem_.output(field.outputs[k]).bounds;
      for (double* limit : {&field.lowest[k], &field.highest[k]})
        *limit = std::clamp(*limit, bounds.lowest, bounds.highest);
    }
    values_.conservativeResizeLike(
        Matrix::Constant(values_.rows(), field.first + latent.cols(), std::nan("")));
    values_(chosen.used, Eigen::seqN(field.first, latent.cols())) = latent;
    // The level keeps a new name apart from those of a cheaper simulator.
    const std::optional<Cheaper>& cheaper = problem_.options.cheaper;
    const Index level = cheaper ? cheaper->posterior.model().levels() : 0;
    while (static_cast<Index>(names.size()) < latent.cols())
      names.push_back(text(problem_.options.labels.outputs[field.outputs[0]],
                           " and its field (function ", level, ".", names.size(), ")"));
    names_.insert(names_.end(), names.begin(), names.end());
    mixing_.fields.push_back(std::move(field));
  }

  const Problem& problem_;
  const Execution& execution_;
  Mixing mixing_;
  Matrix values_;  // (runs, the fields' latent functions)
  std::vector<std::string> names_;
};

}  // namespace

std::shared_ptr<const Model> build_model(Problem problem, const Model* before,
                                         const Execution& execution) {
  Composition composition(problem, execution);
  const Mixing* held = before != nullptr ? before->mixing() : nullptr;
  const auto holds = [&](const Field& field) { return field.takes(problem.y); };
  if (const std::optional<Mixing> theirs = cheaper_mixing(problem);
      theirs && problem.options.cheaper) {
    for (const Field& field : theirs->fields)
      composition.follow(field, problem.options.cheaper->posterior.model(), true);
    return composition.fitted(problem, held != nullptr ? before : nullptr);
  }
  if (held != nullptr && problem.may_share() &&
      std::all_of(held->fields.begin(), held->fields.end(), holds)) {
    for (const Field& field : held->fields) composition.follow(field, *before, false);
    return composition.fitted(problem, before);
  }
  const std::vector<Segment> segments = segments_of(problem);
  if (segments.empty())
    return build_plain_model(std::move(problem), held != nullptr ? nullptr : before, execution);
  for (const Segment& segment : segments) composition.learn(segment);
  return composition.fitted(problem, nullptr);
}

Posterior fit(const Inputs& inputs, const PointsRef& x, const Matrix& y, const FitOptions& options,
              const Execution& execution) {
  Problem problem(covering(inputs, x, y, options), x, y, options);
  if (std::optional<Cheaper>& cheaper = problem.options.cheaper;
      cheaper && cheaper->posterior.model().base() != nullptr)
    cheaper->posterior = Posterior(cheaper->posterior.model().base());
  return Posterior(shown_under(build_model(std::move(problem), nullptr, execution), inputs));
}

}  // namespace bayeschaos
