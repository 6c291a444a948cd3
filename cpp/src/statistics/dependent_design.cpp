// Shares of the variance for dependent inputs.
//
// Take the inputs in some order, and two independent points. Keeping the first k inputs of one, and
// redrawing the rest given them with the other's random numbers, gives a value y[k]; y[d] is the
// point itself. The covariance of y[d] and y[k] is the variance that those k inputs explain, and
// half the mean square of y[d] - y[k] is what they leave. A Shapley effect is the mean, over
// orders, of what an input adds to those before it.
#include <algorithm>
#include <utility>

#include "laws/joint_sample.hpp"
#include "quadrature/lattice.hpp"
#include "statistics/share_designs.hpp"

namespace bayeschaos {
namespace {

using Array = Eigen::ArrayXd;

// One order of the inputs, and the k at which y[k] is needed: 0 first and d last.
struct Walk {
  std::vector<Index> order;
  std::vector<Index> cuts;
};

// In the rotations of one order, every input is first once and last once. About `whole` of
// them have every cut, and the others only those at their ends.
std::vector<Walk> rotations(std::vector<Index> order, Index whole) {
  const auto size = static_cast<Index>(order.size());
  const Index stride = std::max<Index>(size / whole, 1);
  std::vector<Walk> walks;
  for (Index turn = 0; turn < size; ++turn) {
    walks.push_back({order, turn % stride == 0 ? natural_order(size + 1)
                                               : std::vector<Index>{0, 1, size - 1, size}});
    std::rotate(order.begin(), order.begin() + 1, order.end());
  }
  return walks;
}

// With its reverse, an order shows every pair of inputs both ways round.
std::vector<Walk> with_reverses(std::vector<Walk> walks) {
  for (const Walk& walk : std::vector(walks))
    walks.push_back({{walk.order.rbegin(), walk.order.rend()}, walk.cuts});
  return walks;
}

// The members first, and then the members last.
std::vector<Walk> both_ends(const std::vector<bool>& members) {
  const auto size = static_cast<Index>(members.size());
  std::vector<Index> order = natural_order(size);
  const Index inside =
      std::stable_partition(order.begin(), order.end(), [&](Index i) { return members[i]; }) -
      order.begin();
  return {{order, {0, inside, size}}, {{order.rbegin(), order.rend()}, {0, size - inside, size}}};
}

// The blocks of a walk for a law of samples. To redraw the rest given the first k inputs, they are
// taken from the sample that is nearest in those.
Points by_neighbours(const JointSample& joint, const Walk& walk, const Matrix& normals,
                     Random& random) {
  const std::vector<Index> rows = joint.rows_at(walk.order[0], normals);
  std::vector<Index> others = random.permutation(joint.x.rows());
  others.resize(std::min<std::size_t>(others.size(), 2000));
  const Matrix scores = joint.scores(others, walk.order);
  const Index count = normals.rows();
  Points x(count * static_cast<Index>(walk.cuts.size()), joint.x.cols());
  // It is any of those that are about as near, or the error of one choice would be in every set.
  const Eigen::ArrayXd jitter = 0.005 * random.normals(2 * scores.rows(), 1);
  for (Index k = 0; k < count; ++k) {
    Eigen::ArrayXd squares = jitter.segment(random.below(scores.rows()), scores.rows());
    if (const auto own = std::find(others.begin(), others.end(), rows[k]); own != others.end())
      squares[own - others.begin()] = HUGE_VAL;
    Index kept = 0;
    for (std::size_t c = 0; c < walk.cuts.size(); ++c) {
      for (; kept < walk.cuts[c]; ++kept)
        squares += (scores.col(kept).array() - joint.scores(rows[k], walk.order[kept])).square();
      const double least = squares.minCoeff();
      auto point = x.row(static_cast<Index>(c) * count + k);
      point = joint.x.row(
          kept == 0 ? random.below(joint.x.rows())
                    : others[std::find(squares.begin(), squares.end(), least) - squares.begin()]);
      for (Index i = 0; i < kept; ++i) point[walk.order[i]] = joint.x(rows[k], walk.order[i]);
    }
  }
  return x;
}

// The blocks of a walk as normal values, from those of two points side by side.
Matrix crossed(const Walk& walk, const Matrix& normals) {
  const Index size = normals.cols() / 2;
  Matrix blocks(normals.rows() * static_cast<Index>(walk.cuts.size()), size);
  for (Index i = 0; i < size; ++i) {
    for (Index row = 0; row < blocks.rows(); row += normals.rows())
      blocks.col(i).segment(row, normals.rows()) =
          normals.col(i < walk.cuts[row / normals.rows()] ? i : size + i);
  }
  return blocks;
}

// A set is plain points, for the moments, and then a block for each cut of each walk.
class DependentDesign final : public ShareDesign {
 public:
  DependentDesign(const Inputs& inputs, const Decomposition& decomposition, Index points,
                  bool brief)
      : inputs_(inputs),
        whole_walks_(brief ? 5 : inputs.size()),
        decomposition_(decomposition),
        ways_(brief || is_group() || inputs.size() > 24 ? 1 : 2),
        plain_(points, inputs.size()),
        paired_(4 * points / (is_group() ? 6 : inputs.size() * (inputs.size() + 1)),
                2 * inputs.size()) {}

  PointSet point_set(Random& random) const override {
    std::vector<Walk> walks = is_group()
                                  ? both_ends(decomposition_.members)
                                  : rotations(random.permutation(inputs_.size()), whole_walks_);
    if (ways_ == 2) walks = with_reverses(std::move(walks));
    const Index size = inputs_.size();
    Index blocks = 0;
    for (const Walk& walk : walks) blocks += static_cast<Index>(walk.cuts.size());
    Points x(plain_.size() + blocks * paired_.size(), size);
    x.topRows(plain_.size()) = place_in_order(inputs_, natural_order(size), plain_.normals(random));
    Index row = plain_.size();
    for (const Walk& walk : walks) {
      const Matrix normals = paired_.normals(random);
      const Points own = inputs_.sampled()
                             ? by_neighbours(inputs_.joint(), walk, normals, random)
                             : place_in_order(inputs_, walk.order, crossed(walk, normals));
      x.middleRows(row, own.rows()) = own;
      row += own.rows();
    }
    return {std::move(x),
            [this, walks](const Vector& values, Index) { return reduce(walks, values); }};
  }

 private:
  bool is_group() const { return decomposition_.kind == Decomposition::Kind::group; }

  Vector reduce(const std::vector<Walk>& walks, const Vector& values) const {
    const Array plain = values.head(plain_.size()).array() - values[0];
    Vector out = Vector::Zero(3 + decomposition_.slots);
    out.head(2) << values[0] + plain.mean(), (plain - plain.mean()).square().mean();
    auto slots = out.tail(decomposition_.slots);
    const Index size = inputs_.size();
    const auto count = static_cast<double>(walks.size());
    const auto is_whole = [&](const Walk& walk) {
      return static_cast<Index>(walk.cuts.size()) > size;
    };
    const auto whole = static_cast<double>(std::count_if(walks.begin(), walks.end(), is_whole));
    const double* block = values.data() + plain_.size();
    for (std::size_t w = 0; w < walks.size(); ++w) {
      const auto last = static_cast<Index>(walks[w].cuts.size()) - 1;
      const Eigen::Map<const Eigen::ArrayXXd> y(block, paired_.size(), last + 1);
      block += y.size();
      const Array explained =
          ((y.colwise() - y.col(0)).colwise() * (y.col(last) - out[0])).colwise().mean();
      const double left = (y.col(last) - y.col(last - 1)).square().mean() / 2;
      out[2] += explained[last] / count;
      if (is_group()) {
        slots[static_cast<Index>(w)] = w == 0 ? explained[1] : left;
        continue;
      }
      const std::vector<Index>& order = walks[w].order;
      slots[order.front()] += explained[1] / static_cast<double>(ways_);
      slots[size + order.back()] += left / static_cast<double>(ways_);
      for (Index k = 0; k < size && is_whole(walks[w]); ++k)
        slots[2 * size + order[k]] += (explained[k + 1] - explained[k]) / whole;
    }
    return out;
  }

  const Inputs& inputs_;
  Index whole_walks_;
  const Decomposition& decomposition_;
  Index ways_;  // Round each order. With many inputs, one order is already long.
  Lattice plain_;
  Lattice paired_;
};

}  // namespace

std::unique_ptr<ShareDesign> dependent_design(const Inputs& inputs,
                                              const Decomposition& decomposition, Index points,
                                              bool brief) {
  return std::make_unique<DependentDesign>(inputs, decomposition, points, brief);
}

}  // namespace bayeschaos
