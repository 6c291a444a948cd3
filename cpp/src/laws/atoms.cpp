// Laws that take finitely many values: discrete, empirical, fixed, whole numbers and categories.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "bayeschaos/index_set.hpp"
#include "laws/shape.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Kind = LawDefinition::Kind;

// The segment of a rising table that holds x, or the nearest one.
Index segment(const Vector& rising, double x) {
  return std::upper_bound(rising.begin() + 1, rising.end() - 1, x) - rising.begin() - 1;
}

double interpolate(const Vector& from, const Vector& to, double x) {
  const Index k = segment(from, x);
  return to[k] + (x - from[k]) / (from[k + 1] - from[k]) * (to[k + 1] - to[k]);
}

class AtomsShape final : public Shape {
 public:
  explicit AtomsShape(const LawDefinition& definition)
      : kind_(definition.kind),
        values_(definition.points),
        below_(values_.size()),
        above_(values_.size()) {
    const Vector weights = definition.values / definition.values.sum();
    std::partial_sum(weights.begin(), weights.end(), below_.begin());
    above_[size() - 1] = 0;
    for (Index k = size() - 1; k > 0; --k) above_[k - 1] = above_[k] + weights[k];
    Vector raw = values_;
    for (Index k = 0; k < size() && kind_ == Kind::heavy_discrete; ++k) {
      raw[k] = Tails{below_[k] - weights[k] / 2, above_[k] + weights[k] / 2}.score();
    }
    // Any nodes give contrasts between categories, and Chebyshev's keep all their digits.
    for (Index k = 0; k < size() && kind_ == Kind::categorical; ++k)
      raw[k] = -std::cos(pi * (static_cast<double>(k) + 0.5) / static_cast<double>(size()));
    centre_ = raw[0] + weights.dot((raw.array() - raw[0]).matrix());
    const Vector centred = raw.array() - centre_;
    if (size() == 1) centre_ = values_[0];
    scale_ = size() > 1 ? dense::length(weights.cwiseSqrt().cwiseProduct(centred)) : 1;
    standard_ = {centred / scale_, weights};
    require(standard_.nodes.allFinite() &&
                std::adjacent_find(standard_.nodes.begin(), standard_.nodes.end(),
                                   std::greater_equal<>()) == standard_.nodes.end(),
            definition.description, ": its values must be finite, distinct and rising");
    // A long sample makes the recurrence dear, and its far tail is chance anyway.
    const Index steps = std::clamp<Index>(50'000'000 / size(), 32, 256);
    recurrence_ = Recurrence::of_atoms(standard_, static_cast<int>(std::min(size(), steps)));
    max_degree_ = stable_degree();
  }

  Range support() const override { return {values_[0], values_[size() - 1]}; }

  Range admitted() const override {
    const auto [lowest, highest] = support();
    const double reach = size() == 1 ? 1e-3 * std::abs(lowest)
                         : kind_ == Kind::empirical
                             ? highest - lowest
                             : std::min(rounding_reach * scale_, (highest - lowest) / 100);
    return {lowest - reach, highest + reach};
  }

  Index atoms() const override { return size(); }

  double quantile(Tails tails) const override {
    const Index k =
        tails.below <= tails.above
            ? std::lower_bound(below_.begin(), below_.end(), tails.below) - below_.begin()
            : std::lower_bound(above_.begin(), above_.end(), tails.above, std::greater<>()) -
                  above_.begin();
    return values_[std::min(k, size() - 1)];
  }

  Tails tails(double x) const override {
    const Index k = std::upper_bound(values_.begin(), values_.end(), x) - values_.begin() - 1;
    return k < 0 ? Tails{0, 1} : Tails{below_[k], above_[k]};
  }

  double log_density(double) const override { throw std::logic_error("atoms have no density"); }

  double standardise(double x) const override {
    return scored() ? interpolate(values_, standard_.nodes, x) : (x - centre_) / scale_;
  }

  double standard_slope(double x) const override {
    if (!scored()) return 1 / scale_;
    const Index k = segment(values_, x);
    return (standard_.nodes[k + 1] - standard_.nodes[k]) / (values_[k + 1] - values_[k]);
  }

  double physical(double t) const override {
    return scored() ? interpolate(standard_.nodes, values_, t) : centre_ + scale_ * t;
  }

  int known_steps() const override { return recurrence_.degree(); }
  int max_degree() const override { return max_degree_; }
  Recurrence recurrence(int steps) const override {
    return {recurrence_.a.head(steps), recurrence_.b.head(steps)};
  }
  Candidates candidates() const override {
    return {standard_.nodes, standard_.weights.array().log()};
  }

 private:
  Index size() const { return values_.size(); }
  bool scored() const {
    return (kind_ == Kind::heavy_discrete || kind_ == Kind::categorical) && size() > 1;
  }

  // At an atom that stands alone, a polynomial of high degree is tiny, and the recurrence that
  // evaluates it loses all digits. The basis stops before that shows.
  int stable_degree() const {
    const int top =
        static_cast<int>(std::min<Index>({size() - 1, known_steps(), IndexSet::max_degree}));
    Eigen::ArrayXd before = Eigen::ArrayXd::Zero(size());
    const Eigen::ArrayXd constant = standard_.weights.cwiseSqrt();
    Eigen::ArrayXd current = constant;
    for (int n = 0; n < top; ++n) {
      const Eigen::ArrayXd next =
          ((standard_.nodes.array() - recurrence_.a[n]) * current - before) / recurrence_.b[n];
      before = recurrence_.b[n] * current;
      current = next;
      if (!(std::abs(current.square().sum() - 1) + std::abs((current * constant).sum()) < 1e-11))
        return n;
    }
    return top;
  }

  Kind kind_;
  Vector values_;
  Vector below_;  // Up to and with each atom.
  Vector above_;  // Beyond it.
  double centre_;
  double scale_;
  Rule standard_;
  Recurrence recurrence_;
  int max_degree_;
};

}  // namespace

std::shared_ptr<const Shape> atoms_shape(const LawDefinition& definition) {
  constexpr Index max_atoms = 2'000'000;
  const std::string& name = definition.description;
  require(definition.points.size() > 0 && definition.points.size() == definition.values.size(),
          name, ": it needs one or more values, each with a probability");
  require(definition.points.size() <= max_atoms, name, ": the limit is ", max_atoms,
          " distinct values");
  require((definition.values.array() > 0).all() && std::abs(definition.values.sum() - 1) < 1e-3,
          name, ": the probabilities must be positive and sum to 1, but sum to ",
          definition.values.sum());
  return std::make_shared<AtomsShape>(definition);
}

}  // namespace bayeschaos
