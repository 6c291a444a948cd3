#include "kernels/aliasing.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/normal.hpp"

namespace bayeschaos {
namespace {

// The power of the degree at which these variances fall, up to the larger of the last two; parity
// may have removed the other. It is the steeper of the fall from their peak and the latest one.
double seen_power(const Vector& variances) {
  Index last = variances.size() - 1;
  if (last > 0 && variances[last - 1] > variances[last]) --last;
  Index peak = 0;
  variances.maxCoeff(&peak);
  if (peak == last) return last > 1 ? 3 : 6;
  const auto since = [&](Index earlier) {
    return std::log(variances[earlier] / variances[last]) /
           std::log(static_cast<double>(last + 1) / static_cast<double>(earlier + 1));
  };
  return std::max({1.5, since(peak), since(std::max(last - 2, peak))});
}

}  // namespace

Aliasing::Aliasing(Inputs inputs, const Points& x) : inputs_(std::move(inputs)) {
  Eigen::ArrayXi changed = Eigen::ArrayXi::Zero(x.rows());
  int varied = 0;
  for (const auto& column : x.colwise()) {
    std::map<double, int> uses;
    for (const double value : column) ++uses[value];
    const auto count = static_cast<int>(uses.size());
    // The prior of a category that no run has is that of the others.
    const bool ordered = !inputs_.law(static_cast<Index>(counts_.size())).is_categorical();
    counts_.push_back(ordered && count > 1 && 3 * Index{count} <= 2 * x.rows() ? count : 0);
    const auto usual = std::max_element(
        uses.begin(), uses.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    if (count > 0) changed += (column.array() != usual->first).cast<int>();
    varied += count > 1 ? 1 : 0;
  }
  one_at_a_time_ = varied > 1 && changed.maxCoeff() == 1;
}

std::vector<int> Aliasing::allowed(std::vector<int> degrees) const {
  for (Index i = 0; i < inputs_.size(); ++i) {
    degrees[i] = std::min(degrees[i], inputs_.law(i).max_degree());
    if (counts_[i] > 0) degrees[i] = std::min(degrees[i], counts_[i] - 1);
  }
  return degrees;
}

bool Aliasing::any_few() const {
  return std::any_of(counts_.begin(), counts_.end(), [](int count) { return count > 0; });
}

bool Aliasing::hides_terms() const {
  for (Index i = 0; i < inputs_.size(); ++i) {
    if (counts_[i] > 0 && counts_[i] != inputs_.law(i).atoms()) return true;
  }
  return false;
}

bool Aliasing::saturated(const std::vector<int>& degrees) const {
  for (Index i = 0; i < inputs_.size(); ++i) {
    if (inputs_.law(i).atoms() != 1 && (counts_[i] == 0 || degrees[i] < counts_[i] - 1))
      return false;
  }
  return true;
}

void Aliasing::add_unseen(Spectrum& spectrum, bool free_basis, const DrawNumber& number) const {
  // Evenly through the normal law, so that a few draws cover it.
  const double doubt =
      normal_quantile((static_cast<double>(number.draw) + 0.5) / static_cast<double>(number.count));
  if (free_basis) add_unseen_degrees(spectrum, doubt, number.random);
  if (one_at_a_time_) add_unseen_interactions(spectrum, doubt);
}

// They go on to 2 L, the first degree that a Gauss rule mistakes for the mean. Each continues from
// the one two below it, and so keeps a symmetry that the runs show.
void Aliasing::add_unseen_degrees(Spectrum& spectrum, double doubt, Random& random) const {
  std::vector<int> tops = spectrum.layout.top_degrees();
  for (Index i = 0; i < inputs_.size(); ++i) {
    if (tops[i] == counts_[i] - 1) tops[i] = std::min(2 * counts_[i], inputs_.law(i).max_degree());
  }
  const FactorLayout layout(tops);
  Vector factor(layout.size());
  for (Index i = 0; i < inputs_.size(); ++i) {
    const auto shown = spectrum.factor.segment(spectrum.layout.first(i), spectrum.layout.top(i));
    factor.segment(layout.first(i), shown.size()) = shown;
    if (tops[i] == shown.size()) continue;
    const double power = seen_power(shown) * std::exp(-0.4 * doubt + 0.15 * random.normal());
    auto all = factor.segment(layout.first(i), tops[i]);
    for (Index n = shown.size(); n < tops[i]; ++n) {
      const Index from = std::max<Index>(n - 2, 0);
      all[n] = std::max(
          all[from] * std::pow(static_cast<double>(from + 1) / static_cast<double>(n + 1), power),
          1e-35);
    }
  }
  spectrum = {layout, factor, spectrum.main, spectrum.interaction};
}

void Aliasing::add_unseen_interactions(Spectrum& spectrum, double doubt) {
  // With masses that sum to 1, pairs outweigh the higher interactions.
  const double sum = spectrum.factor.sum();
  spectrum.factor /= sum;
  spectrum.main *= sum;
  const double mass = interaction_mass(spectrum.masses());
  if (mass > 0)
    spectrum.interaction = std::min(1.0, std::exp(-4 + 2.5 * doubt)) / std::max(mass, 0.01);
}

}  // namespace bayeschaos
