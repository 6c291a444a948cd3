#include "statistics/rare_events.hpp"

#include <map>
#include <set>

#include "posterior/scatter.hpp"
#include "statistics/tails.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Each tail of each output is sampled on its own.
constexpr Index most_tail_outputs = 16;

// Of side * output. A few starts serve for all those between them.
Tail tail_of(const Posterior& posterior, Index output, double side, const Vector& levels,
             bool by_probability, const Execution& execution) {
  std::vector<TailStart> starts;
  for (const Index k : thin(levels.size(), 5))
    starts.push_back(by_probability ? TailStart{HUGE_VAL, levels[k]} : TailStart{levels[k], 0});
  return {posterior,
          {output},
          [side](const Matrix& y) -> Vector { return side * y; },
          starts,
          execution};
}

// For each level, draws of the probability that side * output is above it.
std::map<double, Vector> chances_above(const Posterior& posterior, Index output, double side,
                                       const std::set<double>& wanted, const Execution& execution) {
  std::map<double, Vector> found;
  const Range bounds = posterior.model().warps()[output].bounds;
  const std::vector<double> open(wanted.begin(),
                                 wanted.lower_bound(side > 0 ? bounds.highest : -bounds.lowest));
  if (open.empty()) return found;
  const Vector levels = Vector::Map(open.data(), static_cast<Index>(open.size()));
  const Matrix p =
      tail_of(posterior, output, side, levels, false, execution).above(levels, execution);
  for (Index k = 0; k < levels.size(); ++k) found[levels[k]] = p.col(k);
  return found;
}

// The event is one tail less a farther one, or else all but two tails.
void fill_rare(const Posterior& posterior, Index output, const Vector& above, const Vector& below,
               const Vector& sample, const Execution& execution, RareDraws& out) {
  const Range usual{order_statistic(sample, rare), order_statistic(sample, 1 - rare)};
  // At most t is below the next number after t.
  const auto mirrored = [](double t) { return -std::nextafter(t, HUGE_VAL); };
  std::set<double> upper;
  std::set<double> lower;
  std::vector<Index> entries;
  for (Index k = 0; k < above.size(); ++k) {
    if (usual.holds(above[k]) || usual.holds(below[k]) || above[k] == below[k]) continue;
    entries.push_back(k);
    for (const double end : {above[k], below[k]}) {
      if (std::isfinite(end)) end > usual.highest ? upper.insert(end) : lower.insert(mirrored(end));
    }
  }
  const auto uppers = chances_above(posterior, output, 1, upper, execution);
  const auto lowers = chances_above(posterior, output, -1, lower, execution);
  if (uppers.empty() && lowers.empty()) return;
  const Index draws = (uppers.empty() ? lowers : uppers).begin()->second.size();
  const auto beyond = [&](double end) -> Eigen::ArrayXd {
    const std::map<double, Vector>& own = end > usual.highest ? uppers : lowers;
    const auto found = own.find(end > usual.highest ? end : mirrored(end));
    return found != own.end() ? found->second : Vector::Zero(draws);
  };
  for (const Index k : entries) {
    const Eigen::ArrayXd a = beyond(above[k]);
    const Eigen::ArrayXd b = beyond(below[k]);
    const bool one_side = (above[k] > usual.highest) == (below[k] > usual.highest);
    out[k * posterior.outputs() + output] =
        one_side ? (a - b).abs().eval() : (1 - a - b).max(0.0).eval();
  }
}

bool has_tails(const Posterior& posterior, Index output) {
  return posterior.output(output).period == 0 && !posterior.model().is_constant(output);
}

}  // namespace

RareDraws rare_probabilities(const Posterior& posterior, const Matrix& above, const Matrix& below,
                             const Execution& execution) {
  RareDraws out(above.size());
  if (posterior.outputs() > most_tail_outputs) return out;
  const Inputs& inputs = posterior.inputs();
  Random random(posterior.seed(), Stream::design);
  const Index hidden = scatter_size(posterior.model());
  if (hidden > 0 && !posterior.model().scatter().is_joint()) return out;
  const Points x = at_scores(inputs, random.normals(30'000, inputs.size()));
  const Matrix sample =
      central_runs(posterior.model(), x, random.normals(x.rows(), hidden), execution);
  for (Index output = 0; output < posterior.outputs(); ++output) {
    if (has_tails(posterior, output))
      fill_rare(posterior, output, above.col(output), below.col(output), sample.col(output),
                execution, out);
  }
  return out;
}

RareDraws rare_quantiles(const Posterior& posterior, const Vector& probabilities,
                         const Execution& execution) {
  const Index outputs = posterior.outputs();
  RareDraws out(probabilities.size() * outputs);
  for (const double side : {-1.0, 1.0}) {
    const Vector tails = side > 0 ? Vector(1 - probabilities.array()) : probabilities;
    std::vector<Index> entries = falling_order(tails);
    entries.erase(entries.begin(), std::find_if(entries.begin(), entries.end(),
                                                [&](Index k) { return tails[k] < 0.99e-4; }));
    for (Index output = 0; output < outputs && !entries.empty(); ++output) {
      require(outputs <= most_tail_outputs && posterior.output(output).period == 0,
              "quantiles beyond 0.0001 and 0.9999 are of at most ", most_tail_outputs,
              " outputs at a time, and of no angle");
      const Matrix levels = tail_of(posterior, output, side, tails(entries), true, execution)
                                .levels(tails(entries), execution);
      for (Index k = 0; k < levels.cols(); ++k)
        out[entries[k] * outputs + output] = side * levels.col(k);
    }
  }
  return out;
}

Matrix with_plain_draws(const RareDraws& found, const std::function<Matrix()>& plain) {
  const auto is_plain = [](const Vector& draws) { return draws.size() == 0; };
  Matrix all = found.empty() || std::any_of(found.begin(), found.end(), is_plain)
                   ? plain()
                   : Matrix(found[0].size(), found.size());
  for (Index k = 0; k < all.cols(); ++k) {
    if (!is_plain(found[k])) all.col(k) = found[k].replicate(all.rows() / found[k].size(), 1);
  }
  return all;
}

}  // namespace bayeschaos
