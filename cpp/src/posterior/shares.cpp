#include "posterior/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_values = 200'000'000;

// The question, with one more slot at the end for the whole variance, for one member's terms.
class Tally {
 public:
  Tally(const Question& question, const Component& component)
      : question_(question), unlisted_(Vector::Zero(question.slots + 1)) {
    const IndexSet& terms = component.basis().terms();
    for (Index j = 1; j < terms.size(); ++j) {
      append_slots(terms[j], slots_);
      starts_.push_back(slots_.size());
    }
    const Spectrum* spectrum = component.unlisted();
    if (spectrum == nullptr) return;
    // The terms left off the list are many and small, so their squares sum to their prior mean.
    const Vector masses = spectrum->masses();
    unlisted_ << question.interactions(masses), interaction_mass(masses);
    unlisted_ *= spectrum->interaction;
    const Vector variances = spectrum->variances(terms);
    for (Index j = 1; j < terms.size(); ++j) {
      for (std::size_t k = starts_[j]; k < starts_[j + 1] && terms[j].order() > 1; ++k)
        unlisted_[slots_[k]] -= variances[j];
    }
    unlisted_ = unlisted_.cwiseMin(unlisted_[question.slots]).cwiseMax(0);
  }

  void append_slots(Term term, std::vector<Index>& slots) const {
    question_.slots_of(term, slots);
    slots.push_back(question_.slots);
  }

  // (rows, slots + 1) from squared coefficients, (rows, terms), and each row's overall scale.
  Matrix sums(const Matrix& squares, const Vector& scales) const {
    Matrix out = scales * unlisted_.transpose();
    for (Index j = 1; j < squares.cols(); ++j) {
      for (std::size_t k = starts_[j]; k < starts_[j + 1]; ++k)
        out.col(slots_[k]) += squares.col(j);
    }
    return out;
  }

 private:
  const Question& question_;
  std::vector<Index> slots_;
  std::vector<std::size_t> starts_{0, 0};
  Vector unlisted_;
};

// The runs cannot say whose the remainder is, so each draw makes its own guess: a few sets of
// inputs share it unevenly. Inputs that matter are likelier, but any may have been overlooked.
class Attribution {
 public:
  Attribution(const IndexSet& terms, const Matrix& mean) : chances_(Vector::Zero(terms.inputs())) {
    for (Index j = 1; j < terms.size(); ++j) {
      for (const Factor factor : terms[j]) chances_[factor.input] += mean.row(j).squaredNorm();
    }
    chances_ = chances_.cwiseSqrt();
    chances_.array() += chances_.sum() > 0 ? chances_.mean() / 2 : 1;
    std::partial_sum(chances_.begin(), chances_.end(), chances_.begin());
  }

  // (slots + 1) The share of the remainder that falls in each.
  Eigen::RowVectorXd draw(const Tally& tally, Index slot_count, Random& random) const {
    constexpr int pieces = 8;
    // The more inputs there are, the less likely that a few of them have it all.
    const double unevenness = 16 / static_cast<double>(chances_.size());
    Eigen::RowVectorXd shares = Eigen::RowVectorXd::Zero(slot_count + 1);
    double left = 1;
    for (int piece = 0; piece < pieces; ++piece) {
      const double share =
          piece + 1 == pieces ? left : left * (1 - std::pow(random.uniform(), unevenness));
      left -= share;
      std::vector<Index> slots;
      tally.append_slots(draw_inputs(random), slots);
      for (const Index slot : slots) shares[slot] += share;
    }
    return shares;
  }

 private:
  std::vector<Factor> draw_inputs(Random& random) const {
    std::vector<Factor> term;
    for (bool more = true; more; more = random.uniform() < 0.6) {
      const double place = random.uniform() * chances_[chances_.size() - 1];
      term.push_back({static_cast<int>(std::lower_bound(chances_.begin(), chances_.end(), place) -
                                       chances_.begin()),
                      1});
    }
    std::sort(term.begin(), term.end());
    term.erase(std::unique(term.begin(), term.end()), term.end());
    return term;
  }

  Vector chances_;  // Cumulative.
};

void fill_member(const Group& group, const Member& member, const Question& question, Index first,
                 Index count, Random random, Shares& shares) {
  const Component& component = *member.component;
  const OutputMap& map = *group.map;
  const Index outputs = map.offset.size();
  const MemberDraws draws(member, count, random);
  const Tally tally(question, component);
  const Attribution attribution(component.basis().terms(), draws.mean().transpose());
  // Draws go in batches, so that the sums run along whole vectors even for one output.
  const Index batch = std::max<Index>(1, 32 / outputs);
  for (Index start = 0; start < count; start += batch) {
    const Index size = std::min(batch, count - start);
    Matrix coefficients(size * outputs, component.basis().size());
    Vector scales(size * outputs);
    for (Index k = 0; k < size; ++k) {
      const Matrix columns = draws.coefficients(start + k);
      if (outputs == 1) {
        coefficients.row(k) = map.loadings(0, 0) * columns;
      } else {
        coefficients.middleRows(k * outputs, outputs) =
            dense::product(map.loadings.transpose(), columns);
      }
      scales.segment(k * outputs, outputs) =
          dense::row_squares(dense::product(map.loadings.transpose(), draws.scale_root(start + k)));
    }
    const Matrix sums = tally.sums(coefficients.cwiseAbs2(), scales);
    for (Index k = 0; k < size; ++k) {
      const Eigen::RowVectorXd remainder =
          component.remainder() * attribution.draw(tally, question.slots, random);
      const Index draw = first + start + k;
      for (Index q = 0; q < outputs; ++q) {
        const Index row = k * outputs + q;
        const Index output = map.outputs[q];
        const Eigen::RowVectorXd parts = sums.row(row) + scales[row] * remainder;
        shares.mean(draw, output) = map.offset[q] + coefficients(row, 0);
        shares.variance(draw, output) = parts[question.slots];
        shares.noise(draw, output) = scales[row] * member.noise;
        shares.slots.row(draw).segment(output * question.slots, question.slots) =
            parts.head(question.slots);
      }
    }
  }
}

}  // namespace

Shares draw_shares(const Model& model, const Question& question, const Execution& execution) {
  const Index outputs = model.outputs();
  const Index count = outputs > 100 ? 384 : 1536;
  require(count * outputs * question.slots <= max_values, outputs * question.slots,
          " indices are too many to draw at once; ask for groups, or for fewer outputs");
  Shares shares{Matrix(count, outputs), Matrix(count, outputs), Matrix(count, outputs),
                Matrix(count, outputs * question.slots)};
  Index stream = 0;
  for (const Group& group : model.groups()) {
    // One member's draws are cut into several tasks only if it has no others to run beside.
    const auto members = static_cast<Index>(group.members.size());
    const Index tasks = members > 1 ? members : 8;
    parallel_for(tasks, execution, [&](Index k) {
      const Index first = first_draw(k, tasks, count);
      fill_member(group, group.members[k % members], question, first,
                  first_draw(k + 1, tasks, count) - first,
                  Random(model.study().options.seed, Stream::statistics, stream + k), shares);
    });
    stream += tasks;
  }
  return shares;
}

}  // namespace bayeschaos
