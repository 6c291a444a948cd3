#include "statistics/shares.hpp"

#include <algorithm>
#include <cmath>

#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "quadrature/expansion.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/attribution.hpp"
#include "statistics/spikes.hpp"
#include "support/message.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

// The decomposition, with one more slot at the end for the whole variance, for one member.
class Tally {
 public:
  Tally(const Decomposition& decomposition, const Component& component, Random& random)
      : expansion_(component.basis()),
        unlisted_(Eigen::RowVectorXd::Zero(decomposition.slots + 1)),
        white_(component.rest()) {
    const IndexSet& terms = expansion_.basis().terms();
    for (Index j = 1; j < terms.size(); ++j) {
      decomposition.credit(terms[j], slots_);
      slots_.push_back({decomposition.slots});
      starts_.push_back(slots_.size());
    }
    for (const Component::LoadedPiece& share : component.shares())
      add_unlisted(decomposition, share);
    const Basis& basis = component.basis();
    if (basis.bumps().empty()) return;
    constexpr Index points = 127;
    const Points x =
        widened_points(basis.inputs(), Lattice(points, basis.inputs().size()).uniforms(random), 0)
            .x;
    const Basis bumps(basis.inputs(), IndexSet(basis.inputs().size()), {}, basis.bumps());
    outside_ = (bumps.design(x, {1}).rightCols(bumps.size() - 1) -
                expansion_.basis().evaluate(expansion_.of_bumps(), x, {1})) /
               std::sqrt(points);
  }

  const Basis& basis() const { return expansion_.basis(); }

  // (columns, any) From a draw's coefficients, those of the terms; and then values of what they
  // miss of its bumps, whose squares sum to the variance of that.
  Matrix expand(Matrix columns) const {
    if (outside_.size() == 0) return columns;
    const Matrix own = columns.transpose();
    return dense::stacked(expansion_(own),
                          dense::product(outside_, own.bottomRows(outside_.cols())))
        .transpose();
  }

  // (rows, slots + 1) From the squares of those, and each row's overall scale, for the terms alone.
  Matrix sums(const Matrix& squares, const Vector& scales) const {
    Matrix out = scales * unlisted_;
    for (Index j = 1; j < basis().size(); ++j) {
      for (std::size_t k = starts_[j]; k < starts_[j + 1]; ++k)
        out.col(slots_[k].slot) += slots_[k].weight * squares.col(j);
    }
    return out;
  }

  // (rows) The variance that belongs to no term.
  Vector loose(const Matrix& squares, const Vector& scales) const {
    return std::max(white_, 0.0) * scales + squares.rightCols(outside_.rows()).rowwise().sum();
  }

 private:
  // A spectrum's terms that are left off its list are many and small, so their squares sum to their
  // prior mean.
  void add_unlisted(const Decomposition& decomposition, const Component::LoadedPiece& share) {
    const Features& features = share.piece->features;
    if (!features.unlisted) return;
    const Vector masses = features.unlisted->masses();
    Eigen::RowVectorXd own(decomposition.slots + 1);
    own << decomposition.interactions(masses).transpose(), interaction_mass(masses);
    own *= features.unlisted->interaction;
    for (Index j = 1; j < features.std.size(); ++j) {
      const Index place = share.places[j];
      for (std::size_t k = starts_[place];
           k < starts_[place + 1] && features.basis.terms()[j].order() > 1; ++k)
        own[slots_[k].slot] -= slots_[k].weight * features.std[j] * features.std[j];
    }
    unlisted_ += share.loading * share.loading * own.cwiseMin(own[decomposition.slots]).cwiseMax(0);
    white_ -= share.loading * share.loading * features.rest;
  }

  Expansion expansion_;
  std::vector<Credit> slots_;
  std::vector<std::size_t> starts_{0, 0};
  Eigen::RowVectorXd unlisted_;
  double white_;
  Matrix outside_;  // (points, bumps)
};

void fill_member(const Group& group, const Member& member, const Decomposition& decomposition,
                 Index first, Index count, Random random, PartialVariances& shares) {
  const Component& component = *member.component;
  const OutputMap& map = *group.map;
  const Index outputs = group.size();
  const MemberDraws draws(member, count, random);
  const Tally tally(decomposition, component, random);
  const Matrix mean = tally.expand(draws.mean());
  const Attribution attribution(tally.basis(), mean.transpose());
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
    coefficients = tally.expand(std::move(coefficients));
    const Matrix squares = coefficients.cwiseAbs2();
    const Matrix sums = tally.sums(squares, scales);
    const Vector loose = tally.loose(squares, scales);
    for (Index k = 0; k < size; ++k) {
      const Eigen::RowVectorXd remainder = attribution.draw(decomposition, random);
      const Index draw = first + start + k;
      for (Index q = 0; q < outputs; ++q) {
        const Index row = k * outputs + q;
        const Index output = map.outputs[q];
        const Eigen::RowVectorXd parts = sums.row(row) + loose[row] * remainder;
        shares.mean(draw, output) = map.scale.offset[q] + coefficients(row, 0);
        shares.variance(draw, output) = parts[decomposition.slots];

        shares.slots.row(draw).segment(output * decomposition.slots, decomposition.slots) =
            parts.head(decomposition.slots);
      }
    }
  }
}

// The same for a field whose slots are kept only as their sum over the outputs. With loadings L and
// coefficients C, an output's squares sum to a diagonal entry of L'CC'L, and a term's to one of
// C'LL'C, so no array of outputs by terms is formed.
void fill_summed(const Group& group, const Member& member, const Decomposition& decomposition,
                 Index first, Index count, Random random, PartialVariances& shares) {
  const OutputMap& map = *group.map;
  const MemberDraws draws(member, count, random);
  const Tally tally(decomposition, *member.component, random);
  const Attribution attribution(tally.basis(), tally.expand(draws.mean()).transpose());
  const Matrix gram = dense::product(map.loadings, map.loadings.transpose());

  for (Index k = 0; k < count; ++k) {
    const Matrix columns = tally.expand(draws.coefficients(k));
    const Matrix root = draws.scale_root(k);
    const Matrix none = Matrix::Zero(1, columns.cols());
    // What the basis leaves out, for a unit of the overall scale.
    const double rest = tally.sums(none, Vector::Ones(1))(0, decomposition.slots) +
                        tally.loose(none, Vector::Ones(1))[0];
    const auto varying = columns.rightCols(columns.cols() - 1);
    const Matrix covariance = dense::product(varying, varying.transpose()) +
                              rest * dense::product(root, root.transpose());
    const Matrix squares = dense::product(gram, columns).cwiseProduct(columns).colwise().sum();
    const Vector scale = Vector::Constant(1, dense::product(gram, root).cwiseProduct(root).sum());
    const Eigen::RowVectorXd sums =
        tally.sums(squares, scale) +
        tally.loose(squares, scale)[0] * attribution.draw(decomposition, random);
    shares.mean(first + k, map.outputs) =
        map.scale.offset + columns.col(0).transpose().lazyProduct(map.loadings);
    shares.variance(first + k, map.outputs) = dense::product(covariance, map.loadings)
                                                  .cwiseProduct(map.loadings)
                                                  .colwise()
                                                  .sum()
                                                  .cwiseMax(0);
    shares.summed.row(first + k) += sums.head(decomposition.slots);
  }
}

PartialVariances smooth_shares(const Model& model, const Decomposition& decomposition,
                               const Execution& execution) {
  if (std::optional<PartialVariances> shares = shares_by_stand_ins(model, decomposition, execution))
    return std::move(*shares);
  const Index outputs = model.outputs();
  // A draw from one large Gaussian costs the square of its terms.
  const Problem& problem = model.problem();
  const bool dear = problem.options.prior && problem.options.prior->size() > 600;
  const Index count = model.has_field() || outputs > 50 || dear ? 384 : 1536;
  const bool too_many = count * outputs * decomposition.slots > dense::max_values;
  const auto exact = [&](const Group& group) { return model.orthonormal(group); };
  const bool all_exact = std::all_of(model.groups().begin(), model.groups().end(), exact);
  if (too_many && !all_exact) {
    // The moments alone, from the simplest decomposition.
    PartialVariances shares =
        sampled_shares(model, group_of(std::vector<bool>(problem.inputs.size(), true)), execution);
    shares.slots.resize(0, 0);
    return shares;
  }
  if (std::none_of(model.groups().begin(), model.groups().end(), exact))
    return sampled_shares(model, decomposition, execution);
  PartialVariances shares{Matrix(count, outputs), Matrix(count, outputs),
                          Matrix(count, too_many ? 0 : outputs * decomposition.slots),
                          Matrix::Zero(count, too_many ? decomposition.slots : 0)};
  const auto fill = too_many ? fill_summed : fill_member;
  Index stream = 0;
  for (const Group& group : model.groups()) {
    if (!exact(group)) continue;
    if (model.problem().options.coregional) stream = 0;
    // One member's draws are cut into several tasks only if it has no others to run beside.
    const auto members = static_cast<Index>(group.members.size());
    const Index tasks = members > 1 ? members : 8;
    parallel_for(tasks, execution, [&](Index k) {
      const Index first = first_draw(k, tasks, count);
      fill(group, group.members[k % members], decomposition, first,
           first_draw(k + 1, tasks, count) - first,
           Random(model.problem().options.seed, Stream::statistics, stream + k), shares);
    });
    stream += tasks;
  }
  if (all_exact) return shares;
  const PartialVariances sampled = sampled_shares(model, decomposition, execution);
  for (Index output = 0; output < outputs; ++output) {
    for (Index draw = 0, all = exact(model.locate(output).first) ? 0 : count; draw < all; ++draw) {
      const Index from = draw % sampled.mean.rows();
      shares.mean(draw, output) = sampled.mean(from, output);
      shares.variance(draw, output) = sampled.variance(from, output);
      shares.slots.row(draw).segment(output * decomposition.slots, decomposition.slots) =
          sampled.slots.row(from).segment(output * decomposition.slots, decomposition.slots);
    }
  }
  return shares;
}

}  // namespace

PartialVariances draw_shares(const Model& model, const Decomposition& decomposition,
                             const Execution& execution) {
  PartialVariances shares = smooth_shares(model, decomposition, execution);
  if (model.any_random()) add_scatter(model, shares, execution);
  add_spikes(model, decomposition, shares);
  return shares;
}

}  // namespace bayeschaos
