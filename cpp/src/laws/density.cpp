// Continuous laws given by a table of their density.
#include <algorithm>
#include <cmath>
#include <mutex>

#include "laws/cells.hpp"
#include "laws/pieces.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Sampling never reaches past this normal score.
constexpr double sample_reach = 8.3;

class Tabulated : public Shape {
 public:
  explicit Tabulated(const LawDefinition& definition)
      : cells_(definition),
        support_{definition.points[0], definition.points[definition.points.size() - 1]} {}

  Range support() const final { return support_; }

  Range admitted() const final {
    // The quartiles of a uniform law are as far apart as its standard variable's bound.
    const double reach =
        rounding_reach / uniform_bound * (quantile({0.75, 0.25}) - quantile({0.25, 0.75}));
    return {cells_.extent().lowest - reach, cells_.extent().highest + reach};
  }

  double quantile(Tails tails) const final {
    return tails.below == 0   ? support_.lowest
           : tails.above == 0 ? support_.highest
                              : cells_.quantile(tails);
  }

  Tails tails(double x) const final { return cells_.tails(x); }
  double log_density(double x) const final { return cells_.log_density(x); }

  double sample_at(double z) const final {
    constexpr Index steps = 4096;
    std::call_once(table_once_, [&] {
      table_ =
          Vector::LinSpaced(steps + 1, -sample_reach, sample_reach).unaryExpr([&](double score) {
            return from_score(score);
          });
    });
    const double place = (std::clamp(z / sample_reach, -1.0, 1.0) + 1) / 2 * steps;
    const Index k = std::min(static_cast<Index>(place), steps - 1);
    return table_[k] + (place - static_cast<double>(k)) * (table_[k + 1] - table_[k]);
  }

 protected:
  const Cells& cells() const { return cells_; }

 private:
  Cells cells_;
  Range support_;
  mutable std::once_flag table_once_;
  mutable Vector table_;
};

class LightTailed final : public Tabulated {
 public:
  explicit LightTailed(const LawDefinition& definition) : Tabulated(definition) {
    const Rule atoms = cells().atoms();
    const double median = quantile({0.5, 0.5});
    centre_ = median + atoms.weights.dot((atoms.nodes.array() - median).matrix());
    const Vector centred = atoms.nodes.array() - centre_;
    scale_ = dense::length(atoms.weights.cwiseSqrt().cwiseProduct(centred));
    require(std::isnormal(scale_), definition.description, ": its variance is out of range");
    stieltjes(centred / scale_, atoms.weights.cwiseSqrt().normalized());
  }

  double standardise(double x) const override { return (x - centre_) / scale_; }
  double standard_slope(double) const override { return 1 / scale_; }
  double physical(double t) const override { return centre_ + scale_ * t; }
  int known_steps() const override { return recurrence_.degree(); }
  Recurrence recurrence(int steps) const override {
    return {recurrence_.a.head(steps), recurrence_.b.head(steps)};
  }

  Candidates candidates() const override {
    const Vector x = cells().atoms().nodes;
    return {(x.array() - centre_) / scale_,
            x.unaryExpr([&](double at) { return log_density(at); })};
  }

 private:
  // `current` is each polynomial times the root of the weights. The recurrence stops when a
  // polynomial has weight where the table of an unbounded tail ends.
  void stieltjes(const Eigen::ArrayXd& t, Eigen::ArrayXd current) {
    constexpr int most = 256;
    const bool cut_below = cells().extent().lowest > support().lowest && current[0] < 1e-50;
    const bool cut_above =
        cells().extent().highest < support().highest && current[t.size() - 1] < 1e-50;
    Recurrence found{Vector(most), Vector(most)};
    Eigen::ArrayXd before = Eigen::ArrayXd::Zero(t.size());
    int n = 0;
    for (; n < most; ++n) {
      const double at_cuts = (cut_below ? current.head(piece_nodes).square().sum() : 0) +
                             (cut_above ? current.tail(piece_nodes).square().sum() : 0);
      if (!(at_cuts < 1e-20)) break;
      Eigen::ArrayXd next = t * current - before;
      found.a[n] = (next * current).sum();
      next -= found.a[n] * current;
      found.b[n] = next.matrix().norm();
      if (!std::isnormal(found.b[n])) break;
      before = found.b[n] * current;
      current = next / found.b[n];
    }
    recurrence_ = {found.a.head(n), found.b.head(n)};
  }

  double centre_;
  double scale_;
  Recurrence recurrence_;
};

// Expanded in Hermite polynomials of the normal score, as a log-normal input is.
class HeavyTailed final : public Tabulated {
 public:
  using Tabulated::Tabulated;

  // Next to a finite bound, rounding alone can take the score to infinity.
  double standardise(double x) const override {
    return std::clamp(tails(x).score(), std::isfinite(support().lowest) ? -sample_reach : -reach,
                      std::isfinite(support().highest) ? sample_reach : reach);
  }

  double standard_slope(double x) const override {
    return std::sqrt(2 * pi) * std::exp(log_density(x) + std::pow(standardise(x), 2) / 2);
  }

  double physical(double t) const override { return from_score(t); }
  int known_steps() const override { return 100; }
  Recurrence recurrence(int steps) const override { return Recurrence::hermite(steps); }
  Candidates candidates() const override { return normal_candidates(reach); }

 private:
  static constexpr double reach = 20;
};

}  // namespace

std::shared_ptr<const Shape> density_shape(const LawDefinition& definition) {
  if (definition.kind == LawDefinition::Kind::density)
    return std::make_shared<LightTailed>(definition);
  return std::make_shared<HeavyTailed>(definition);
}

}  // namespace bayeschaos
