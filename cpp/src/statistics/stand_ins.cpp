// The moments and shares of a large field, from those of a few outputs that stand in for it.
//
// For a linear field they are the scores and the sums of two scores, whose variances give every
// covariance. For a curve that is not linear they are evenly spaced outputs.
#include <algorithm>

#include "posterior/model.hpp"
#include "posterior/other_laws.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index most_sampled = 600;
// Between later scores, which are small, covariances are taken as 0.
constexpr Index most_paired = 20;

class StandInOutputs {
 public:
  explicit StandInOutputs(const Field& whole)
      : whole_(whole), linear_(!whole.alignment && !whole.logarithm) {
    const bool ordered = whole.positions.size() > 0;
    linear_ = linear_ && whole.size() > most_sampled;
    if (!linear_) {
      order_ = ordered ? falling_order(-whole.positions) : natural_order(whole.size());
      const Index count = ordered ? std::min(whole.size(), most_sampled) : whole.size();
      std::vector<Index> chosen(count);
      for (Index k = 0; k < count; ++k)
        chosen[k] = order_[k * (whole.size() - 1) / std::max<Index>(count - 1, 1)];
      field = whole.only(chosen);
      return;
    }
    const Index scores = whole.scores();
    const Index paired = std::min(scores, most_paired);
    const Index count = scores + paired * (paired - 1) / 2;
    order_ = natural_order(whole.size());
    field = whole.only(std::vector<Index>(count, 0));
    field.shapes.setZero();
    field.shapes.block(0, 1, scores, scores).setIdentity();
    for (Index later = 1, row = scores; later < paired; ++later) {
      for (Index k = 0; k < later; ++k, ++row)
        field.shapes(row, 1 + k) = field.shapes(row, 1 + later) = 1;
    }
    field.rest.setZero();
    field.lowest.setConstant(-HUGE_VAL);
    field.highest.setConstant(HUGE_VAL);
  }

  // The place in the field of the k-th output that weights are given for.
  Index place(Index k) const { return order_[k]; }

  // (count, stand-ins) For variances; or for means, before `offset` is added.
  Matrix weights(Index first, Index count, bool of_variances) const {
    Matrix weights = Matrix::Zero(count, field.size());
    if (!linear_) {
      const Index gaps = std::max<Index>(field.size() - 1, 1);
      const auto start = [&](Index k) { return k * (whole_.size() - 1) / gaps; };
      for (Index row = 0, k = 0; row < count; ++row) {
        while (k + 1 < gaps && start(k + 1) <= first + row) ++k;
        const double along = static_cast<double>(first + row - start(k)) /
                             static_cast<double>(std::max<Index>(start(k + 1) - start(k), 1));
        weights(row, k) = 1 - along;
        if (along > 0) weights(row, k + 1) = along;
      }
      return weights;
    }
    const auto shapes = whole_.shapes.block(first, 1, count, whole_.scores());
    weights.leftCols(shapes.cols()) = shapes;
    if (!of_variances) return weights;
    weights = weights.cwiseAbs2();
    for (Index later = 1, column = shapes.cols(); column < weights.cols(); ++later) {
      for (Index k = 0; k < later; ++k, ++column) {
        weights.col(column) = shapes.col(k).cwiseProduct(shapes.col(later));
        weights.col(k) -= weights.col(column);
        weights.col(later) -= weights.col(column);
      }
    }
    return weights;
  }
  double offset(Index place, double deviate) const {
    return linear_ ? whole_.shapes(place, 0) + deviate * whole_.rest[place] : 0;
  }

  Field field;

 private:
  const Field& whole_;
  bool linear_;
  std::vector<Index> order_;
};

// Fills in one field's outputs. Its stand-ins start at `start` among the outputs of `few`.
void spread_out(const Field& whole, const StandInOutputs& stand_ins, Index start,
                const PartialVariances& few, const Execution& execution, PartialVariances& all) {
  constexpr Index block = 1000;
  const Index size = stand_ins.field.size();
  const Index slots = few.slots.cols() / few.mean.cols();
  const Vector deviates = Random(0, Stream::remainder).normals(few.mean.rows(), 1);
  const auto slot = [&](Index k) -> Matrix {
    return few.slots(Eigen::indexing::all, Eigen::seqN(start * slots + k, size, slots));
  };
  Matrix totals(size, (whole.size() + block - 1) / block);
  parallel_ranges(whole.size(), block, execution, [&](Index first, Index count) {
    const Matrix weights = stand_ins.weights(first, count, true);
    totals.col(first / block) = weights.colwise().sum();
    const Matrix variances =
        dense::product(few.variance.middleCols(start, size), weights.transpose());
    const Matrix means = dense::product(few.mean.middleCols(start, size),
                                        stand_ins.weights(first, count, false).transpose());
    std::vector<Index> outputs(count);
    for (Index k = 0; k < count; ++k) {
      const Index place = stand_ins.place(first + k);
      const Index output = outputs[k] = whole.outputs[place];
      const bool varies = whole.lowest[place] < whole.highest[place];
      all.variance.col(output) = (varies ? 1.0 : 0.0) * variances.col(k).cwiseMax(0);
      for (Index draw = 0; draw < means.rows(); ++draw)
        all.mean(draw, output) =
            std::clamp(means(draw, k) + stand_ins.offset(place, deviates[draw]),
                       whole.lowest[place], whole.highest[place]);
    }
    for (Index j = 0; j < slots && all.slots.size() > 0; ++j) {
      const Matrix parts = dense::product(slot(j), weights.transpose());
      for (Index k = 0; k < count; ++k)
        all.slots.col(outputs[k] * slots + j) =
            parts.col(k).cwiseMax(0).cwiseMin(all.variance.col(outputs[k]));
    }
  });
  for (Index j = 0; j < all.summed.cols(); ++j)
    all.summed.col(j) += Vector(slot(j) * Vector(totals.rowwise().sum())).cwiseMax(0);
}

}  // namespace

std::optional<PartialVariances> shares_by_stand_ins(const Model& model,
                                                    const Decomposition& decomposition,
                                                    const Execution& execution) {
  const Mixing* mixing = model.mixing();
  if (mixing == nullptr || mixing->derivation || mixing->fields.empty() || model.outputs() <= 1000)
    return std::nullopt;
  const auto passed = static_cast<Index>(mixing->passed.size());
  Mixing few{natural_order(passed), mixing->passed_from, {}, {}, 0};
  FitOptions options;
  options.seed = model.problem().options.seed;
  std::vector<StandInOutputs> stand_ins;
  for (const Field& field : mixing->fields) {
    Field own = stand_ins.emplace_back(field).field;
    std::iota(own.outputs.begin(), own.outputs.end(), few.mixed());
    few.fields.push_back(std::move(own));
  }
  const Points& x = model.problem().x;
  const Model smaller(view_problem(model, Matrix::Zero(x.rows(), few.mixed()), options),
                      model.shared_latent(), few, true);
  PartialVariances sampled = sampled_shares(smaller, decomposition, execution);
  // Draws of every output take much memory.
  const std::vector<Index> kept = thin(sampled.mean.rows(), model.outputs() > 20'000 ? 128 : 256);
  for (Matrix* draws : {&sampled.mean, &sampled.variance, &sampled.slots})
    *draws = Matrix((*draws)(kept, Eigen::indexing::all));

  const Index draws = sampled.mean.rows();
  const Index slots = decomposition.slots;
  // The same limit as for a group of many outputs.
  const bool too_many = model.outputs() * slots > 520'000;
  PartialVariances all{Matrix(draws, model.outputs()), Matrix(draws, model.outputs()),
                       Matrix(draws, too_many ? 0 : model.outputs() * slots),
                       Matrix::Zero(draws, too_many ? slots : 0)};
  all.mean(Eigen::indexing::all, mixing->passed) = sampled.mean.leftCols(passed);
  all.variance(Eigen::indexing::all, mixing->passed) = sampled.variance.leftCols(passed);
  for (Index k = 0; k < passed; ++k) {
    const auto own = sampled.slots.middleCols(k * slots, slots);
    if (too_many)
      all.summed += own;
    else
      all.slots.middleCols(mixing->passed[k] * slots, slots) = own;
  }
  for (std::size_t k = 0; k < stand_ins.size(); ++k)
    spread_out(mixing->fields[k], stand_ins[k], few.fields[k].outputs[0], sampled, execution, all);
  return all;
}

}  // namespace bayeschaos
