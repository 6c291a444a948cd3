// Shares of the variance for independent inputs.
//
// Take two independent points, and let y[u] be the output at the first with the inputs u taken from
// the second. The covariance of y[u] with the second's output is the variance that u explains, and
// half the mean square of y[u] - y[none] is all that u takes part in.
#include <algorithm>
#include <cmath>
#include <utility>

#include "laws/shape.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/share_designs.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;

class IndependentDesign final : public ShareDesign {
 public:
  IndependentDesign(const Inputs& inputs, const Decomposition& decomposition, Index points,
                    bool skewed)
      : inputs_(inputs),
        widening_(skewed ? 0.9 : 0),
        decomposition_(decomposition),
        plain_(points, inputs.size()),
        lattice_(4 * points / static_cast<Index>(swaps(natural_order(inputs.size())).size()),
                 2 * inputs.size()) {}

  PointSet point_set(Random& random) const override {
    const Index size = inputs_.size();
    const std::vector<Index> order = random.permutation(size);
    const std::vector<std::vector<Index>> blocks = swaps(order);
    const Index each = lattice_.size();
    const auto count = static_cast<Index>(blocks.size());
    Points x(count * each + plain_.size(), size);
    // The weights of two points multiply, so each is widened less.
    const Matrix uniforms = lattice_.uniforms(random);
    const WeightedPoints first = widened_points(inputs_, uniforms.leftCols(size), 0.6 * widening_);
    const WeightedPoints second =
        widened_points(inputs_, uniforms.rightCols(size), 0.6 * widening_);
    Matrix pairs(each, 2 * size);
    pairs << first.x, second.x;
    Array both = first.weights * second.weights;
    both /= both.sum();
    for (Index b = 0; b < count; ++b) {
      std::vector<Index> columns = natural_order(size);
      for (const Index i : blocks[b]) columns[i] += size;
      x.middleRows(b * each, each) = pairs(Eigen::indexing::all, columns);
    }
    const WeightedPoints plain = widened_points(inputs_, plain_.uniforms(random), widening_);
    x.bottomRows(plain_.size()) = plain.x;
    return {std::move(x),
            [this, order, weights = plain.weights, both](const Vector& values, Index) {
              return reduce(order, both, weights, values);
            }};
  }

 private:
  // None, all, and then the group; or each input, and then each pair or the beginnings of `order`.
  std::vector<std::vector<Index>> swaps(const std::vector<Index>& order) const {
    const Index size = inputs_.size();
    std::vector<std::vector<Index>> blocks{{}, order};
    if (decomposition_.kind == Decomposition::Kind::group) blocks.emplace_back();
    for (Index i = 0; i < size; ++i) {
      if (decomposition_.kind != Decomposition::Kind::group) blocks.push_back({i});
      if (decomposition_.kind == Decomposition::Kind::group && decomposition_.members[i])
        blocks.back().push_back(i);
    }
    for (Index later = 1; later < size; ++later) {
      if (decomposition_.kind == Decomposition::Kind::each_input)
        blocks.emplace_back(order.begin(), order.begin() + later);
      for (Index i = 0; i < later && decomposition_.kind == Decomposition::Kind::each_pair; ++i)
        blocks.push_back({i, later});
    }
    return blocks;
  }

  Vector reduce(const std::vector<Index>& order, const Array& of_pairs, const Array& weights,
                const Vector& values) const {
    const Eigen::ArrayXXd y = values.head(values.size() - plain_.size())
                                  .reshaped(lattice_.size(), Eigen::AutoSize)
                                  .array() -
                              values[0];
    const auto means = [&](const Eigen::ArrayXXd& columns) -> Array {
      return columns.matrix().transpose() * of_pairs.matrix();
    };
    const double mean = means(y.leftCols(2)).mean();
    const Eigen::ArrayXXd changes = y.colwise() - y.col(0);
    // The mean of `alone` and `involved`. Over random orders, each one's steps are Shapley effects.
    const Array both = means(changes.colwise() * changes.col(1)) / 2;
    const Array involved = means(changes.square()) / 2;
    const Array alone = means(changes.colwise() * (y.col(1) - mean));
    const Index size = inputs_.size();
    Vector out(3 + decomposition_.slots);
    const Array plain = values.tail(plain_.size()).array() - values[0];
    const double shift = (weights * plain).sum();
    out.head(3) << values[0] + shift, (weights * (plain - shift).square()).sum(), involved[1];
    auto slots = out.tail(decomposition_.slots);
    if (decomposition_.kind == Decomposition::Kind::group) slots << alone[2], involved[2];
    if (decomposition_.kind == Decomposition::Kind::each_input) {
      slots.head(2 * size) << alone.segment(2, size), involved.segment(2, size);
      for (Index k = 0; k < size; ++k)
        slots[2 * size + order[k]] =
            both[k + 1 < size ? 2 + size + k : 1] - (k > 0 ? both[1 + size + k] : 0);
    }
    for (Index later = 1, slot = 0;
         later < size && decomposition_.kind == Decomposition::Kind::each_pair; ++later) {
      for (Index i = 0; i < later; ++i, ++slot)
        slots[slot] = alone[2 + size + slot] - alone[2 + i] - alone[2 + later];
    }
    return out;
  }

  const Inputs& inputs_;
  double widening_;  // The moments of a skewed output lie far out in its unbounded inputs.
  const Decomposition& decomposition_;
  Lattice plain_;  // For the moments, after the blocks.
  Lattice lattice_;
};

}  // namespace

std::unique_ptr<ShareDesign> independent_design(const Inputs& inputs,
                                                const Decomposition& decomposition, Index points,
                                                bool skewed) {
  require(decomposition.kind != Decomposition::Kind::each_pair || inputs.size() <= 30,
          "a model along combinations of more than 30 inputs has too many pairs to sample; ask for "
          "groups");
  return std::make_unique<IndependentDesign>(inputs, decomposition, points, skewed);
}

}  // namespace bayeschaos
