#include "statistics/shares.hpp"

#include <algorithm>
#include <cmath>

#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "statistics/attribution.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// The question, with one more slot at the end for the whole variance, for one member's terms.
class Tally {
 public:
  Tally(const Question& question, const Component& component)
      : unlisted_(Vector::Zero(question.slots + 1)) {
    const IndexSet& terms = component.basis().terms();
    for (Index j = 1; j < terms.size(); ++j) {
      question.credit(terms[j], slots_);
      slots_.push_back({question.slots});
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
        unlisted_[slots_[k].slot] -= slots_[k].weight * variances[j];
    }
    unlisted_ = unlisted_.cwiseMin(unlisted_[question.slots]).cwiseMax(0);
  }

  // (rows, slots + 1) from squared coefficients, (rows, terms), and each row's overall scale.
  Matrix sums(const Matrix& squares, const Vector& scales) const {
    Matrix out = scales * unlisted_.transpose();
    for (Index j = 1; j < squares.cols(); ++j) {
      for (std::size_t k = starts_[j]; k < starts_[j + 1]; ++k)
        out.col(slots_[k].slot) += slots_[k].weight * squares.col(j);
    }
    return out;
  }

 private:
  std::vector<Credit> slots_;
  std::vector<std::size_t> starts_{0, 0};
  Vector unlisted_;
};

void fill_member(const Group& group, const Member& member, const Question& question, Index first,
                 Index count, Random random, Shares& shares) {
  const Component& component = *member.component;
  const OutputMap& map = *group.map;
  const Index outputs = map.offset.size();
  const MemberDraws draws(member, count, random);
  const Tally tally(question, component);
  const Attribution attribution(component.basis(), draws.mean().transpose());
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
          component.remainder() * attribution.draw(question, random);
      const Index draw = first + start + k;
      for (Index q = 0; q < outputs; ++q) {
        const Index row = k * outputs + q;
        const Index output = map.outputs[q];
        const Eigen::RowVectorXd parts = sums.row(row) + scales[row] * remainder;
        shares.mean(draw, output) = map.offset[q] + coefficients(row, 0);
        shares.variance(draw, output) = parts[question.slots];

        shares.slots.row(draw).segment(output * question.slots, question.slots) =
            parts.head(question.slots);
      }
    }
  }
}

// The same for a field whose slots are kept only as their sum over the outputs. With loadings L and
// coefficients C, an output's squares sum to a diagonal entry of L'CC'L, and a term's to one of
// C'LL'C, so no array of outputs by terms is formed.
void fill_summed(const Group& group, const Member& member, const Question& question, Index first,
                 Index count, Random random, Shares& shares) {
  const OutputMap& map = *group.map;
  const MemberDraws draws(member, count, random);
  const Tally tally(question, *member.component);
  const Attribution attribution(member.component->basis(), draws.mean().transpose());
  const Matrix gram = dense::product(map.loadings, map.loadings.transpose());
  const Index terms = member.component->basis().size();
  for (Index k = 0; k < count; ++k) {
    const Matrix columns = draws.coefficients(k);
    const Matrix root = draws.scale_root(k);
    // What the terms left off the list and the remainder add, for a unit of the overall scale.
    const Eigen::RowVectorXd rest =
        tally.sums(Matrix::Zero(1, terms), Vector::Ones(1)) +
        member.component->remainder() * attribution.draw(question, random);
    const auto varying = columns.rightCols(terms - 1);
    const Matrix covariance = dense::product(varying, varying.transpose()) +
                              rest[question.slots] * dense::product(root, root.transpose());
    const Eigen::RowVectorXd sums =
        tally.sums(dense::product(gram, columns).cwiseProduct(columns).colwise().sum(),
                   Vector::Zero(1)) +
        dense::product(gram, root).cwiseProduct(root).sum() * rest;
    shares.mean(first + k, map.outputs) =
        map.offset + columns.col(0).transpose().lazyProduct(map.loadings);
    shares.variance(first + k, map.outputs) = dense::product(covariance, map.loadings)
                                                  .cwiseProduct(map.loadings)
                                                  .colwise()
                                                  .sum()
                                                  .cwiseMax(0);
    shares.summed.row(first + k) += sums.head(question.slots);
  }
}

}  // namespace

Shares draw_shares(const Model& model, const Question& question, const Execution& execution) {
  const Index outputs = model.outputs();
  // A draw from one large Gaussian costs the square of its terms.
  const Study& study = model.study();
  const bool dear = study.options.prior && study.options.prior->size() > 600;
  const Index count = outputs > 16 || dear ? 384 : 1536;
  const bool too_many = count * outputs * question.slots > dense::max_values;
  const auto exact = [&](const Group& group) { return model.orthonormal(group); };
  const bool all_exact = std::all_of(model.groups().begin(), model.groups().end(), exact);
  if (too_many && !all_exact) {
    // The moments alone, from the least question.
    Shares shares =
        sampled_shares(model, group_of(std::vector<bool>(study.inputs.size(), true)), execution);
    shares.slots.resize(0, 0);
    return shares;
  }
  if (std::none_of(model.groups().begin(), model.groups().end(), exact))
    return sampled_shares(model, question, execution);
  Shares shares{Matrix(count, outputs), Matrix(count, outputs),
                Matrix(count, too_many ? 0 : outputs * question.slots),
                Matrix::Zero(count, too_many ? question.slots : 0)};
  const auto fill = too_many ? fill_summed : fill_member;
  Index stream = 0;
  for (const Group& group : model.groups()) {
    if (!exact(group)) continue;
    if (model.study().options.coregional) stream = 0;
    // One member's draws are cut into several tasks only if it has no others to run beside.
    const auto members = static_cast<Index>(group.members.size());
    const Index tasks = members > 1 ? members : 8;
    parallel_for(tasks, execution, [&](Index k) {
      const Index first = first_draw(k, tasks, count);
      fill(group, group.members[k % members], question, first,
           first_draw(k + 1, tasks, count) - first,
           Random(model.study().options.seed, Stream::statistics, stream + k), shares);
    });
    stream += tasks;
  }
  if (all_exact) return shares;
  const Shares sampled = sampled_shares(model, question, execution);
  for (const Group& group : model.groups()) {
    const Index output = group.state.outputs[0];
    for (Index draw = 0; draw < count && !exact(group); ++draw) {
      const Index from = draw % sampled.mean.rows();
      shares.mean(draw, output) = sampled.mean(from, output);
      shares.variance(draw, output) = sampled.variance(from, output);
      shares.slots.row(draw).segment(output * question.slots, question.slots) =
          sampled.slots.row(from).segment(output * question.slots, question.slots);
    }
  }
  return shares;
}

}  // namespace bayeschaos
