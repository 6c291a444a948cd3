#include "posterior/other_laws.hpp"

#include <algorithm>

#include "bayeschaos/derive.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using NamedLaws = std::vector<std::pair<std::string, Law>>;

// These options are stated in terms of the laws, and would mean something else under others.
bool is_tied_to_laws(const FitOptions& options) {
  return options.prior || options.ridge || !options.observations.empty();
}

bool is_logarithmic(const Law& law) {
  return law.definition().kind == LawDefinition::Kind::log_uniform ||
         law.definition().kind == LawDefinition::Kind::log_normal;
}

// As far as its samples go, or so many normal scores of a side that has no bound.
Range reach_of(const Law& law, double scores) {
  const auto [low, high] = law.support();
  return {std::isfinite(low) && (low != 0 || law.admits(0)) ? low : law.from_score(-scores),
          std::isfinite(high) ? high : law.from_score(scores)};
}

// Whether it is within the law's own range of that.
bool is_near(const Law& law, double x) {
  const auto [low, high] = reach_of(law, 4);
  const double past = is_logarithmic(law) && x > 0
                          ? std::max(std::log(low / x), std::log(x / high)) / std::log(high / low)
                          : std::max(low - x, x - high) / (high - low);
  return past <= 1 + 1e-9 && (x > 0 || !is_logarithmic(law));
}

Law even_law(const Law& like, Range range) {
  const Law law = is_logarithmic(like) ? Law::log_uniform(range.lowest, range.highest)
                                       : Law::uniform(range.lowest, range.highest);
  return law.labelled(law.description(), like.unit());
}

// Under unequal probabilities, the prior would expect far more of a rare category than of others.
Law with_equal_chances(const Law& law) {
  LawDefinition equal = law.definition();
  const auto count = static_cast<Index>(equal.categories.size());
  if (count > 0) return Law::categorical(equal.categories).labelled(law.description(), law.unit());
  equal.values.setConstant(1 / static_cast<double>(law.atoms()));
  return Law(std::move(equal));
}

// Whether a fit for one law speaks for all the values of another.
bool covers(const Law& fitted, const Law& other) {
  if (fitted == other) return true;
  const Vector& own = fitted.definition().points;
  const Vector& theirs = other.definition().points;
  if (fitted.atoms() > 0 && (fitted.atoms() <= 12 || fitted.only_atoms()))
    return other.atoms() > 0 && std::includes(own.begin(), own.end(), theirs.begin(), theirs.end());
  const Range all = reach_of(other, 8);
  const Range bulk = reach_of(other, 3);
  const Range known = reach_of(fitted, 8);
  const double slack = 0.02 * (known.highest - known.lowest);
  return fitted.admits(all.lowest) && fitted.admits(all.highest) &&
         bulk.lowest >= known.lowest - slack && bulk.highest <= known.highest + slack;
}

// A law for a fit that is to serve both.
Law covering_law(const std::string& name, const Law& fitted, const Law& other) {
  const Range ours = reach_of(fitted, 3);
  const Range theirs = reach_of(other, 3);
  const bool whole = fitted.definition().kind == LawDefinition::Kind::integer;
  require(fitted.atoms() != 1, "'", name,
          "' was the same in every run, so they say nothing of its other values");
  const Eigen::ArrayXd atoms = other.definition().points;
  require(
      !fitted.is_categorical() && (!whole || (other.atoms() > 0 && (atoms == atoms.round()).all())),
      "'", name, "' takes only the values of ", fitted.description(), ", and so cannot be ",
      other.description());
  require(is_near(fitted, theirs.lowest) && is_near(fitted, theirs.highest), "'", name,
          "' was fitted for ", fitted.description(), ", and ", other.description(),
          " lies too far outside that. Check its unit, or do runs there");
  const Range both{std::min(ours.lowest, theirs.lowest), std::max(ours.highest, theirs.highest)};
  const Range all = reach_of(other, 8);
  if (std::isfinite(fitted.support().highest - fitted.support().lowest + other.support().highest -
                    other.support().lowest))
    return even_law(fitted, both);
  if (is_logarithmic(fitted) && all.lowest > 0)
    return Law::log_normal(std::log(both.lowest * both.highest) / 2,
                           std::log(both.highest / both.lowest) / 5);
  const double spread = (both.highest - both.lowest) / 5;
  const Law normal = Law::normal((both.lowest + both.highest) / 2, spread);
  require(normal.admits(all.lowest) && normal.admits(all.highest), "the tail of ",
          other.description(), " reaches far beyond what '", name,
          "' was fitted for; truncate it, or fit under that law");
  return normal;
}

}  // namespace

Inputs covering(const Inputs& inputs, const PointsRef& x, const Matrix& y,
                const FitOptions& options) {
  if (is_tied_to_laws(options) || x.cols() != inputs.size() || x.rows() != y.rows()) return inputs;
  NamedLaws laws;
  bool changed = false;
  for (Index i = 0; i < inputs.size(); ++i) {
    const Law& law = inputs.law(i);
    Law& own = laws.emplace_back(inputs.name(i), law).second;
    Range range = law.support();
    bool outside = false;
    for (Index row = 0;
         row < x.rows() && law.atoms() == 0 && std::isfinite(range.highest - range.lowest); ++row) {
      const double value = x(row, i);
      if (law.admits(value) || !std::isfinite(value) || y.row(row).array().isNaN().all()) continue;
      if (!is_near(law, value)) inputs.check_value(row, i, value);
      range = {std::min(range.lowest, value), std::max(range.highest, value)};
      outside = true;
    }
    if (outside) own = even_law(law, range);
    const Vector& chances = law.definition().values;
    if (law.is_categorical() &&
        (chances.maxCoeff() > 2 * chances.minCoeff() ||
         law.atoms() < static_cast<Index>(law.definition().categories.size())))
      own = with_equal_chances(law);
    changed = changed || !(own == law);
  }
  return changed ? Inputs(std::move(laws), inputs.correlation()) : inputs;
}

std::shared_ptr<const Model> shown_under(std::shared_ptr<const Model> model, const Inputs& laws) {
  if (model->base() != nullptr) model = model->base();
  return laws == model->problem().inputs ? model : std::make_shared<const Model>(model, laws);
}

Problem view_problem(const Model& model, Matrix y, FitOptions options) {
  const Inputs& fitted = model.fitted_inputs();
  const Points& x = model.problem().x;
  Problem problem(fitted, x.rows() > 0 ? x : fitted.sample(1), std::move(y), std::move(options));
  problem.inputs = model.problem().inputs;
  return problem;
}

Posterior under(const Posterior& posterior, const Inputs& laws, const Execution& execution) {
  const Model& model =
      posterior.model().base() != nullptr ? *posterior.model().base() : posterior.model();
  const Inputs& fitted = model.fitted_inputs();
  require(laws.size() == fitted.size(), "there are ", laws.size(), " laws for ", fitted.size(),
          " inputs");
  NamedLaws wider;
  std::string beyond;
  for (Index i = 0; i < laws.size(); ++i) {
    const std::string& name = fitted.name(i);
    require(laws.name(i) == name, "input ", i, " is '", name, "', not '", laws.name(i), "'");
    require(laws.law(i).definition().categories == fitted.law(i).definition().categories, "'", name,
            "' is ", fitted.law(i).description(), ", and must keep that list of categories");
    const bool covered = covers(fitted.law(i), laws.law(i));
    wider.emplace_back(name,
                       covered ? fitted.law(i) : covering_law(name, fitted.law(i), laws.law(i)));
    if (!covered) beyond = name;
  }
  if (beyond.empty()) return Posterior(shown_under(posterior.shared_model(), laws));
  const Problem& old = model.problem();
  require(
      !model.is_view(), "the new law of '", beyond,
      "' leaves the range of the fit; change the laws of the fit itself, and derive this again");
  require(!is_tied_to_laws(old.options), "the new law of '", beyond,
          "' leaves the range of a fit whose prior or observations are stated for its own laws; "
          "fit again under laws that cover both");
  require(!old.options.terms, "the new law of '", beyond,
          "' leaves the range of a fit whose degree is fixed, and whose error bars would not allow "
          "for that; fit again without a degree");
  Problem problem(Inputs(std::move(wider), fitted.correlation()), old.x, old.given_y(),
                  old.options);
  return Posterior(shown_under(build_model(std::move(problem), nullptr, execution), laws));
}

}  // namespace bayeschaos
