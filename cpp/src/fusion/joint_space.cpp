#include "fusion/joint_space.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace bayeschaos {
namespace {

// A chosen covariance sends what lies past these to the remainder, so they need not be exact.
std::vector<int> first_degrees(const OutputPlan& plan) {
  const Source* source = plan.source;
  if (source == nullptr) return {};
  if (source->terms) return source->terms->top_degrees();
  const Index size = source->size();
  if (plan.equation_degree > 0 && !source->smoothness)
    return std::vector<int>(size, plan.equation_degree);
  if (!source->smoothness) return std::vector<int>(size, first_degree(size));
  std::vector<int> degrees(size, size == 1 ? highest_degree : size <= 3 ? 28 : size <= 10 ? 14 : 7);
  for (Index i = 0; i < source->smoothness->periods.size(); ++i) {
    const double period = source->smoothness->periods[i];
    if (period == 0) continue;
    const double cycles =
        std::isnan(period)
            ? 4
            : (source->law(i).quantile(0.99) - source->law(i).quantile(0.01)) / period;
    degrees[i] = static_cast<int>(std::min<double>(24 + 18 * cycles, IndexSet::max_degree));
  }
  return degrees;
}

}  // namespace

JointSpace::JointSpace(const JointProblem& problem, const std::vector<OutputPlan>& plans,
                       const std::vector<Levels>& levels)
    : problem_(&problem), levels_(&levels) {
  for (const OutputPlan& plan : plans) add(plan, first_degrees(plan));
}

void JointSpace::add(const OutputPlan& plan, std::vector<int> degrees) {
  if (plan.source != nullptr && !plan.source->ridge && !plan.source->terms)
    degrees = (*levels_)[priors_.size()].allowed(std::move(degrees));
  starts_.push_back(size() + priors_.emplace_back(plan, degrees).size());
}

bool JointSpace::free_degrees() const {
  const Source* source = problem_->source;
  return source != nullptr && !source->terms && !source->smoothness &&
         priors_[0].plan().equation_degree == 0;
}

std::vector<Hyperparameters> JointSpace::decode(const Vector& z) const {
  std::vector<Hyperparameters> hypers;
  hypers.reserve(priors_.size());
  for (std::size_t q = 0; q < priors_.size(); ++q) hypers.push_back(priors_[q].decode(part(z, q)));
  return hypers;
}

StopRule JointSpace::stop() const {
  const bool turns = problem_->source != nullptr && problem_->source->learns_directions();
  return {(cost() < 5e7 ? 200 : 80) * (turns ? 3 : 1), turns ? 0.002 : 0.02};
}

double JointSpace::cost() const {
  const auto count = static_cast<double>(rows());
  double parts = 0;
  for (const Functional& functional : problem_->functionals)
    parts += static_cast<double>(functional.parts.size());
  double each = 0;
  for (const int degree : degrees()) each += 1.5 * (degree + 8);
  return count * count * count / 2 + parts * parts * each;
}

Objective JointSpace::energy(const Execution& execution) const {
  const auto evidence = std::make_shared<JointEvidence>(*problem_, execution);
  return [space = *this, evidence, execution](const Vector& z, Vector& gradient) {
    execution.check();
    gradient = z;
    // Much further out than the prior reaches, variances overflow.
    if (!(z.cwiseAbs().maxCoeff() < 40)) return std::numeric_limits<double>::infinity();
    const std::vector<Hyperparameters> hypers = space.decode(z);
    std::vector<OutputGradient> by;
    const double value = evidence->evaluate(hypers, by);
    if (!std::isfinite(value)) return std::numeric_limits<double>::infinity();
    Vector by_z(z.size());
    for (std::size_t q = 0; q < by.size(); ++q) {
      by_z.segment(space.starts_[q], space.priors_[q].size()) =
          space.priors_[q].pull_back(space.part(z, q), fused_of(hypers[q]), std::move(by[q]));
    }
    if (!by_z.allFinite()) return std::numeric_limits<double>::infinity();
    gradient += by_z;
    return value + z.squaredNorm() / 2;
  };
}

// The evidence has a narrow peak at a period, and is flat around it.
void JointSpace::scan_periods(Vector& z) const {
  Objective at;
  Vector unused;
  for (std::size_t q = 0; q < priors_.size(); ++q) {
    for (const Index k : priors_[q].period_coordinates()) {
      if (!at) at = energy({1});
      Mode best{z, at(z, unused)};
      // Evenly in the number of cycles over the input's range.
      for (int step = 12; step <= 240; ++step) {
        z[starts_[q] + k] = std::log(2 / (step / 20.0));
        if (const double value = at(z, unused); value < best.energy) best = {z, value};
      }
      z = best.point;
    }
  }
}

std::vector<Vector> JointSpace::starts() const {
  std::vector<Vector> points;
  for (const std::size_t kind : {0, 1}) {
    Vector& z = points.emplace_back(size());
    for (std::size_t q = 0; q < priors_.size(); ++q)
      z.segment(starts_[q], priors_[q].size()) << priors_[q].common().starts()[kind],
          priors_[q].own_start_point(kind == 0);
  }
  if (priors_[0].plan().equation_degree > 0) points[1] = flat_start(points[0]);
  // Twice a period fits nearly as well as the period itself.
  Vector halved = points[1];
  scan_periods(points[1]);
  for (Index k = 0; k < size(); ++k) {
    if (points[1][k] == halved[k]) continue;
    points[0][k] = points[1][k];
    halved[k] = points[1][k] - std::log(2);
  }
  if (halved != points[1]) points.push_back(halved);
  return points;
}

template <class Common>
Vector JointSpace::assembled(const JointSpace& from, const Vector& z, const Common& common) const {
  Vector out(size());
  for (std::size_t q = 0; q < priors_.size(); ++q) {
    const Index own = priors_[q].size() - priors_[q].own_start();
    out.segment(starts_[q], priors_[q].size()) << common(q), from.part(z, q).tail(own);
  }
  return out;
}

Vector JointSpace::fresh_start(const Vector& carried) const {
  return assembled(*this, carried, [&](std::size_t q) { return priors_[q].common().starts()[0]; });
}

Vector JointSpace::flat_start(const Vector& carried) const {
  return assembled(*this, carried, [&](std::size_t q) { return priors_[q].common().flat_start(); });
}

Vector JointSpace::carry_over(const JointSpace& other, const Vector& z) const {
  return assembled(other, z, [&](std::size_t q) {
    const OutputPrior& old = other.priors_[q];
    return priors_[q].common().carry_over(old.common(), other.part(z, q).head(old.own_start()));
  });
}

// The data may pin these coordinates far too tightly for the warm-up to find, so their curvature is
// measured first.
Vector JointSpace::pace(const Vector& mode, const Execution& execution) const {
  constexpr double step = 1e-3;
  Vector paces = assembled(*this, mode, [&](std::size_t q) { return priors_[q].common().pace(); });
  const Objective at = energy(execution);
  Vector here;
  Vector there;
  at(mode, here);
  for (std::size_t q = 0; q < priors_.size(); ++q) {
    for (Index k = starts_[q] + priors_[q].own_start(); k < starts_[q + 1]; ++k) {
      at(mode + step * Vector::Unit(size(), k), there);
      paces[k] = 1 / std::sqrt(std::max(1.0, std::abs(there[k] - here[k]) / step / 8));
    }
  }
  return paces;
}

std::vector<int> JointSpace::degrees() const {
  std::vector<int> all;
  for (const OutputPrior& prior : priors_)
    all.insert(all.end(), prior.degrees().begin(), prior.degrees().end());
  return all;
}

std::vector<int> JointSpace::felt(const Vector& z) const {
  std::vector<int> all;
  const std::vector<Hyperparameters> hypers = decode(z);
  for (std::size_t q = 0; q < hypers.size(); ++q) {
    const std::vector<int> tops = felt_degrees(
        hypers[q].spectrum, hypers[q].remainder + hypers[q].noise, rows() - problem_->starts[q]);
    all.insert(all.end(), tops.begin(), tops.end());
  }
  return all;
}

double JointSpace::unexplained(const Vector& z) const {
  double largest = 0;
  for (const Hyperparameters& hyper : decode(z))
    largest = std::max(largest, hyper.remainder + hyper.noise + fused_of(hyper).slopes.scatter);
  return largest;
}

JointSpace JointSpace::with_degrees(const std::vector<int>& tops) const {
  JointSpace space(*problem_, {}, *levels_);
  auto first = tops.begin();
  for (const OutputPrior& prior : priors_) {
    space.add(prior.plan(), {first, first + coordinates()});
    first += coordinates();
  }
  return space;
}

}  // namespace bayeschaos
