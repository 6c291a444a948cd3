// Shares of the variance for independent inputs.
//
// Take two independent points, and let y[u] be the output at the first with the inputs u taken from
// the second. The covariance of y[u] with the second's output is the variance that u explains, and
// half the mean square of y[u] - y[none] is all that u takes part in.
#include <algorithm>
#include <cmath>
#include <utility>

#include "laws/shape.hpp"
#include "statistics/lattice.hpp"
#include "statistics/share_designs.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;
using Kind = Question::Kind;

// The moments of a skewed output lie far out in its unbounded inputs. Points that are spread more
// widely, and weighted, find them. In many inputs the weights would cost more than that gains.
Vector widths_for(const Inputs& inputs) {
  const Vector open = Vector::NullaryExpr(inputs.size(), [&](Index i) {
    const Range range = inputs.law(i).support();
    return std::isinf(range.highest - range.lowest) ? 1.0 : 0.0;
  });
  return 1 + open.array() * (open.sum() > 12 ? 0 : 0.6 / std::sqrt(std::max(open.sum(), 1.0)));
}

class IndependentDesign final : public ShareDesign {
 public:
  IndependentDesign(const Inputs& inputs, const Question& question, Index points, bool skewed)
      : inputs_(inputs),
        widths_(skewed ? widths_for(inputs) : Vector::Ones(inputs.size())),
        question_(question),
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
    Matrix pairs = lattice_.uniforms(random);
    for (Index k = 0; k < 2 * size; ++k)
      pairs.col(k) = place_one(inputs_.law(k % size), pairs.col(k));
    for (Index b = 0; b < count; ++b) {
      std::vector<Index> columns = natural_order(size);
      for (const Index i : blocks[b]) columns[i] += size;
      x.middleRows(b * each, each) = pairs(Eigen::indexing::all, columns);
    }
    const Matrix uniforms = plain_.uniforms(random);
    Array weights = Array::Ones(plain_.size());
    for (Index i = 0; i < size; ++i) {
      const Law& law = inputs_.law(i);
      if (widths_[i] == 1) {
        x.col(i).tail(plain_.size()) = place_one(law, uniforms.col(i));
        continue;
      }
      const Array z = uniforms.col(i).unaryExpr([](double u) { return normal_quantile(u); });
      weights *= ((1 - widths_[i] * widths_[i]) / 2 * z.square()).exp();
      x.col(i).tail(plain_.size()) = z.unaryExpr([&](double score) {
        return law.shape().sample_at(std::clamp(widths_[i] * score, -8.0, 8.0));
      });
    }
    weights /= weights.sum();
    return {std::move(x), [this, order, weights](const Vector& values, Index) {
              return reduce(order, weights, values);
            }};
  }

 private:
  // None, all, and then the group; or each input, and then each pair or the beginnings of `order`.
  std::vector<std::vector<Index>> swaps(const std::vector<Index>& order) const {
    const Index size = inputs_.size();
    std::vector<std::vector<Index>> blocks{{}, order};
    if (question_.kind == Kind::group) blocks.emplace_back();
    for (Index i = 0; i < size; ++i) {
      if (question_.kind != Kind::group) blocks.push_back({i});
      if (question_.kind == Kind::group && question_.members[i]) blocks.back().push_back(i);
    }
    for (Index later = 1; later < size; ++later) {
      if (question_.kind == Kind::each_input)
        blocks.emplace_back(order.begin(), order.begin() + later);
      for (Index i = 0; i < later && question_.kind == Kind::each_pair; ++i)
        blocks.push_back({i, later});
    }
    return blocks;
  }

  Vector reduce(const std::vector<Index>& order, const Array& weights, const Vector& values) const {
    const Eigen::ArrayXXd y = values.head(values.size() - plain_.size())
                                  .reshaped(lattice_.size(), Eigen::AutoSize)
                                  .array() -
                              values[0];
    const double mean = y.leftCols(2).mean();
    const Eigen::ArrayXXd changes = y.colwise() - y.col(0);
    // The mean of `alone` and `involved`. Over random orders, each one's steps are Shapley effects.
    const Array both = (changes.colwise() * changes.col(1)).colwise().mean() / 2;
    const Array involved = changes.square().colwise().mean() / 2;
    const Array alone = (changes.colwise() * (y.col(1) - mean)).colwise().mean();
    const Index size = inputs_.size();
    Vector out(3 + question_.slots);
    const Array plain = values.tail(plain_.size()).array() - values[0];
    const double shift = (weights * plain).sum();
    out.head(3) << values[0] + shift, (weights * (plain - shift).square()).sum(), involved[1];
    auto slots = out.tail(question_.slots);
    if (question_.kind == Kind::group) slots << alone[2], involved[2];
    if (question_.kind == Kind::each_input) {
      slots.head(2 * size) << alone.segment(2, size), involved.segment(2, size);
      for (Index k = 0; k < size; ++k)
        slots[2 * size + order[k]] =
            both[k + 1 < size ? 2 + size + k : 1] - (k > 0 ? both[1 + size + k] : 0);
    }
    for (Index later = 1, slot = 0; later < size && question_.kind == Kind::each_pair; ++later) {
      for (Index i = 0; i < later; ++i, ++slot)
        slots[slot] = alone[2 + size + slot] - alone[2 + i] - alone[2 + later];
    }
    return out;
  }

  const Inputs& inputs_;
  Vector widths_;
  const Question& question_;
  Lattice plain_;  // For the moments, after the blocks.
  Lattice lattice_;
};

}  // namespace

std::unique_ptr<ShareDesign> independent_design(const Inputs& inputs, const Question& question,
                                                Index points, bool skewed) {
  require(question.kind != Kind::each_pair || inputs.size() <= 30,
          "a model along combinations of more than 30 inputs has too many pairs to sample; ask for "
          "groups");
  return std::make_unique<IndependentDesign>(inputs, question, points, skewed);
}

}  // namespace bayeschaos
