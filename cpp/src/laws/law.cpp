#include "bayeschaos/law.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "bayeschaos/index_set.hpp"
#include "laws/pieces.hpp"
#include "laws/shape.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Kind = LawDefinition::Kind;

std::shared_ptr<const Shape> shape_of(const LawDefinition& definition) {
  if (definition.kind <= Kind::log_normal) return classical_shape(definition);
  require(definition.kind <= Kind::integer, "there is no such kind of law");
  if (definition.kind <= Kind::empirical || definition.kind >= Kind::categorical)
    return atoms_shape(definition);
  return density_shape(definition);
}

Law with_parameters(Kind kind, double first, double second, std::string description) {
  return Law({kind, Vector{{first, second}}, {}, std::move(description)});
}

// Sorts, merges equal values, and drops those of no probability.
Law with_atoms(Kind kind, const Vector& values, const Vector& probabilities,
               const std::string& name, const std::vector<std::string>& categories = {}) {
  require(values.size() == probabilities.size(), name, ": there are ", values.size(),
          " values but ", probabilities.size(), " probabilities");
  std::vector<std::pair<double, double>> atoms;
  for (Index k = 0; k < values.size(); ++k) {
    require(std::isfinite(values[k]), name, ": value ", k, " is ", values[k]);
    if (probabilities[k] != 0) atoms.emplace_back(values[k], probabilities[k]);
  }
  std::sort(atoms.begin(), atoms.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  LawDefinition definition{kind,      Vector(values.size()), Vector::Zero(values.size()), name, {},
                           categories};
  // Values closer than this would be one after standardising.
  const double close = atoms.empty() || kind == Kind::heavy_discrete
                           ? 0
                           : 1e-15 * (atoms.back().first - atoms.front().first);
  Index count = 0;
  for (const auto& [value, probability] : atoms) {
    if (count == 0 || value - definition.points[count - 1] > close)
      definition.points[count++] = value;
    definition.values[count - 1] += probability;
  }
  definition.points.conservativeResize(count);
  definition.values.conservativeResize(count);
  return Law(std::move(definition));
}

Law with_categories(const Vector& values, const Vector& probabilities,
                    const std::vector<std::string>& names) {
  require(values.size() > 0 && values.size() <= Law::max_categories, "there are ", values.size(),
          " categories; there may be from 1 to ", Law::max_categories);
  std::string list;
  for (Index k = 0; k < values.size(); ++k) {
    const std::string own = names.empty() ? text(values[k]) : text("'", names[k], "'");
    require(names.empty()
                ? (values.array() == values[k]).count() <= 1
                : !names[k].empty() && std::count(names.begin(), names.end(), names[k]) == 1,
            "the category ", own, " is empty, or is given twice");
    if (k >= probabilities.size() || probabilities[k] != 0)
      list += (list.empty() ? "" : ", ") + own;
  }
  const Vector equal = Vector::Constant(values.size(), 1 / static_cast<double>(values.size()));
  return with_atoms(Kind::categorical, values, probabilities.size() > 0 ? probabilities : equal,
                    text("Categorical([", list, "])"), names);
}

// Points that follow the probability between the bounds, however far out in a tail they lie.
Vector landmarks_between(const Shape& shape, Range bounds) {
  const Tails from = shape.tails(bounds.lowest);
  const Tails to = shape.tails(bounds.highest);
  const Eigen::ArrayXd shares = Eigen::ArrayXd::LinSpaced(19, 0.05, 0.95);
  if (std::min(to.below, from.above) > 1e-250) {
    return shares.unaryExpr([&](double s) {
      return shape.quantile(
          {from.below + s * (to.below - from.below), from.above + s * (to.above - from.above)});
    });
  }
  // The probability has underflowed, and is all next to the nearer bound.
  const double near = from.above < to.below ? bounds.lowest : bounds.highest;
  const double reach = std::min(bounds.highest - bounds.lowest, 0.1 / shape.standard_slope(near));
  return near + (from.above < to.below ? reach : -reach) * shares;
}

}  // namespace

Law::Law(LawDefinition definition)
    : definition_(std::make_shared<const LawDefinition>(std::move(definition))),
      shape_(shape_of(*definition_)),
      admitted_(shape_->admitted()),
      only_atoms_(definition_->kind >= Kind::categorical) {
  const auto count = static_cast<double>(definition_->categories.size());
  const Eigen::ArrayXd points = definition_->points;
  require(count == 0 || (is_categorical() &&
                         (points == points.round() && points >= 0 && points < count).all()),
          description(), ": its values are not places among its names");
}

double Law::nearest(double x) const {
  if (!only_atoms_) return std::clamp(x, admitted_.lowest, admitted_.highest);
  const Vector& points = definition_->points;
  const auto above = std::lower_bound(points.begin(), points.end() - 1, x);
  return above != points.begin() && x - *(above - 1) < *above - x ? *(above - 1) : *above;
}

bool Law::is_atom(double x) const { return std::abs(x - nearest(x)) <= 1e-12 * (1 + std::abs(x)); }

Law Law::uniform(double lower, double upper) {
  return with_parameters(Kind::uniform, lower, upper, text("Uniform(", lower, ", ", upper, ")"));
}

Law Law::log_uniform(double lower, double upper) {
  return with_parameters(Kind::log_uniform, lower, upper,
                         text("LogUniform(", lower, ", ", upper, ")"));
}

Law Law::normal(double mean, double std) {
  return with_parameters(Kind::normal, mean, std, text("Normal(", mean, ", ", std, ")"));
}

Law Law::log_normal(double mu, double sigma) {
  return with_parameters(Kind::log_normal, mu, sigma,
                         text("LogNormal(mu=", mu, ", sigma=", sigma, ")"));
}

Law Law::log_normal_from_moments(double mean, double std) {
  const std::string name = text("LogNormal(mean=", mean, ", std=", std, ")");
  require(mean > 0 && std > 0, name, ": the mean and the standard deviation must be positive");
  const double variance = std::log1p(std / mean * (std / mean));
  return with_parameters(Kind::log_normal, std::log(mean) - variance / 2, std::sqrt(variance),
                         name);
}

Law Law::fixed(double value) {
  return discrete(Vector::Constant(1, value), Vector::Ones(1), text("Fixed(", value, ")"));
}

Law Law::discrete(const Vector& values, const Vector& probabilities, const std::string& description,
                  bool heavy_tailed) {
  return with_atoms(
      heavy_tailed ? Kind::heavy_discrete : Kind::discrete, values, probabilities,
      description.empty() ? text("Discrete(", values.size(), " values)") : description);
}

Law Law::categorical(const std::vector<std::string>& names, const Vector& probabilities) {
  const auto count = static_cast<Index>(names.size());
  return with_categories(Vector::NullaryExpr(count, [](Index k) { return static_cast<double>(k); }),
                         probabilities, names);
}

Law Law::categorical(const Vector& values, const Vector& probabilities) {
  return with_categories(values, probabilities, {});
}

Law Law::integer(Index lowest, Index highest) {
  const std::string name = text("Integer(", lowest, ", ", highest, ")");
  const double count = static_cast<double>(highest) - static_cast<double>(lowest) + 1;
  require(count >= 1 && count <= 100'000, name, ": it must have from 1 to 100000 values");
  const auto size = static_cast<Index>(count);
  return with_atoms(
      Kind::integer,
      Vector::NullaryExpr(size, [&](Index k) { return static_cast<double>(lowest + k); }),
      Vector::Constant(size, 1 / count), name);
}

Law Law::empirical(const Vector& samples) {
  return with_atoms(Kind::empirical, samples,
                    Vector::Constant(samples.size(), 1 / static_cast<double>(samples.size())),
                    text("Empirical(", samples.size(), " samples)"));
}

Law Law::from_density(const Density& density, const std::string& description) {
  return Law(tabulate_density(density, description));
}

Law Law::labelled(std::string description, std::string unit) const {
  Law law = *this;
  law.definition_ = std::make_shared<const LawDefinition>(
      LawDefinition{definition_->kind, definition_->points, definition_->values,
                    std::move(description), std::move(unit), definition_->categories});
  return law;
}

Law Law::truncated(double lower, double upper) const {
  const Law cut = between(lower, upper);
  return cut.labelled(cut.description(), unit());
}

Law Law::between(double lower, double upper) const {
  const std::string name = text("Truncated(", description(), ", ", lower, ", ", upper, ")");
  require(lower < upper, name, ": lower must be less than upper");
  require(!is_categorical(), name, ": categories have no order, and so no bounds");
  const Range bounds{std::max(lower, support().lowest), std::min(upper, support().highest)};
  if (atoms() > 0) {
    const Eigen::ArrayXd values = definition_->points;
    const Vector kept = (values >= lower && values <= upper).select(definition_->values, 0);
    require(kept.sum() > 0, name, ": no probability is left");
    if (only_atoms_) return with_atoms(Kind::integer, values, kept / kept.sum(), name);
    // A sample that is cut is known to end there.
    return discrete(values, kept / kept.sum(), name, definition_->kind == Kind::heavy_discrete);
  }
  require(bounds.lowest < bounds.highest, name, ": no probability is left");
  if (definition_->kind == Kind::uniform) return uniform(bounds.lowest, bounds.highest);
  if (definition_->kind == Kind::log_uniform) return log_uniform(bounds.lowest, bounds.highest);
  const auto log_density = [&](const Vector& x) -> Vector {
    return x.unaryExpr([&](double at) { return shape_->log_density(at); });
  };
  return from_density({log_density, bounds, landmarks_between(*shape_, bounds)}, name);
}

double Law::quantile(double probability) const {
  require(probability >= 0 && probability <= 1, "a probability must be from 0 to 1, not ",
          probability);
  return shape_->quantile({probability, 1 - probability});
}

double Law::cdf(double x) const { return std::isnan(x) ? x : shape_->tails(x).below; }
double Law::from_score(double z) const { return shape_->from_score(z); }
Range Law::support() const { return shape_->support(); }
Index Law::atoms() const { return shape_->atoms(); }
double Law::standardise(double x) const { return shape_->standardise(x); }
double Law::standard_slope(double x) const { return shape_->standard_slope(x); }
double Law::physical(double t) const { return shape_->physical(t); }
int Law::max_degree() const { return std::min(shape_->max_degree(), IndexSet::max_degree); }

bool Law::operator==(const Law& other) const {
  const LawDefinition& a = definition();
  const LawDefinition& b = other.definition();
  return a.kind == b.kind && a.points.size() == b.points.size() && a.points == b.points &&
         a.values.size() == b.values.size() && a.values == b.values && a.categories == b.categories;
}

Recurrence Law::recurrence(int degree) const {
  require(degree >= 0 && degree <= shape_->known_steps(), description(),
          " has polynomials and Gauss rules up to size ", shape_->known_steps(), ", not ", degree);
  return shape_->recurrence(degree);
}

}  // namespace bayeschaos
