#include "infer/few_terms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "infer/candidate.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr double most_candidates = 6000;
constexpr Index most_chosen = 120;
constexpr int most_degree = 16;

struct Subset {
  std::vector<Index> columns;
  double squares = 0;  // Of the residuals.
  double energy = HUGE_VAL;
  double magnification = 0;  // Of the remainder, in the fit's error over the inputs' law.
};

// Candidates are the columns of `design`; they and y have zero mean.
class Selection {
 public:
  Selection(Eigen::Ref<const Matrix> design, const Vector& y) : design_(design), y_(y) {}

  Subset best() const {
    Subset best;
    std::vector<Index> columns = forward();
    if (columns.empty()) return best;
    // Then back again, by dropping the term that is missed least.
    const Matrix chosen = design_(Eigen::indexing::all, columns);
    Matrix factor = dense::product(chosen.transpose(), chosen);
    if (!dense::cholesky(factor)) return best;
    Matrix root;
    dense::inverse_root(factor, root);
    Matrix inverse = dense::product(root, root.transpose());
    Vector coefficients = inverse * (chosen.transpose() * y_);
    coefficients += inverse * (chosen.transpose() * (y_ - chosen * coefficients));
    double squares = (y_ - chosen * coefficients).squaredNorm();
    double log_determinant = dense::log_determinant(factor);
    std::vector<Index> kept = natural_order(chosen.cols());
    while (!kept.empty()) {
      const auto size = static_cast<Index>(kept.size());
      if (const double value = energy(size, squares, log_determinant); value < best.energy) {
        best = {kept, squares, value, inverse.diagonal()(kept).sum()};
        for (Index& place : best.columns) place = columns[place];
      }
      const auto loss = [&](Index j) { return coefficients[j] * coefficients[j] / inverse(j, j); };
      const auto least = std::min_element(kept.begin(), kept.end(),
                                          [&](Index a, Index b) { return loss(a) < loss(b); });
      const Vector column = inverse.col(*least);
      const double pivot = column[*least];
      if (!(pivot > 0)) break;
      squares += loss(*least);
      log_determinant += std::log(pivot);
      coefficients -= coefficients[*least] / pivot * column;
      inverse.noalias() -= column * column.transpose() / pivot;
      kept.erase(least);
    }
    return best;
  }

  double remainder(Index size, double squares) const {
    return std::max(squares / static_cast<double>(runs() - 1 - size), floor());
  }
  double floor() const { return 5 * dense::rounding_floor(runs()); }

  // All sets of one size are equally likely.
  double charge(Index size) const {
    const auto n = static_cast<double>(design_.cols());
    double log_sets = 2 * std::log(size + 1);
    for (Index j = 0; j < std::min(size, design_.cols() - size); ++j)
      log_sets += std::log((n - static_cast<double>(j)) / static_cast<double>(j + 1));
    return log_sets;
  }

  // An estimate, good enough to rank sets by. The coefficients have variance 1 / size.
  double energy(Index size, double squares, double log_determinant) const {
    const auto m = static_cast<double>(runs());
    const auto k = static_cast<double>(size);
    return charge(size) + ((m - 1 - k) * std::log(remainder(size, squares)) + log_determinant -
                           k * std::log(std::max(k, 1.0)) + std::log(4 * m) + m * std::log(m + 1)) /
                              2;
  }

 private:
  Index runs() const { return y_.size(); }

  // Orthogonal least squares: each step takes the term that lowers the residual most.
  std::vector<Index> forward() const {
    const Index longest = design_.cols() < runs() - 2
                              ? design_.cols()
                              : std::min({most_chosen, 2 * runs() / 3, design_.cols()});
    const Eigen::ArrayXd whole = design_.colwise().squaredNorm().transpose();
    Eigen::ArrayXd left = whole;
    const auto projected = [&](const Vector& v) -> Eigen::ArrayXd {
      return dense::product(v.transpose(), design_).transpose();
    };
    Eigen::ArrayXd agreements = projected(y_);
    Vector residual = y_;
    Matrix basis(runs(), longest);
    std::vector<Index> columns;
    for (Index k = 0; k < longest && residual.squaredNorm() > floor(); ++k) {
      Index next = 0;
      if (!((left > 1e-6 * whole).select(agreements.square() / left, 0).maxCoeff(&next) > 0)) break;
      Vector direction = design_.col(next);
      for (int pass = 0; pass < 2; ++pass)
        direction -= basis.leftCols(k) * Vector(basis.leftCols(k).transpose() * direction);
      basis.col(k) = direction /= direction.norm();
      const Eigen::ArrayXd along = projected(direction);
      const double step = direction.dot(residual);
      left -= along.square();
      agreements -= step * along;
      residual -= step * direction;
      columns.push_back(next);
    }
    return columns;
  }

  Eigen::Ref<const Matrix> design_;
  const Vector& y_;
};

// The sizes of the sets of each total degree from 1, while they can be searched.
std::vector<Index> set_sizes(Index inputs, Index runs) {
  std::vector<Index> sizes;
  const double most = std::min(most_candidates, 120.0 * static_cast<double>(runs));
  double size = 1;
  for (int degree = 1; degree <= most_degree; ++degree) {
    size *= static_cast<double>(inputs + degree) / degree;
    if (degree > 1 && size > most) break;
    sizes.push_back(std::lround(size));
  }
  return sizes;
}

}  // namespace

std::optional<FewTerms> few_terms(const GroupStructure& group, const Execution& execution) {
  const Sites& sites = group.data->sites;
  const Inputs& inputs = group.data->rows.inputs;
  const Aliasing aliasing(inputs, sites.x);
  if (sites.size() < 5 || aliasing.hides_terms() || aliasing.one_at_a_time() || !group.is_open())
    return std::nullopt;
  // A few of the contrasts between categories would stand on the order of their list.
  if (has_categories(inputs)) return std::nullopt;
  const std::vector<Index> sizes = set_sizes(inputs.size(), sites.size());
  const IndexSet all =
      IndexSet::total_degree(inputs.size(), static_cast<int>(sizes.size())).within(inputs);
  const Matrix design = unexplained_by_cheaper(
      group, Basis(inputs, all).design(sites.x, execution).rightCols(all.size() - 1));
  const Vector y = values_to_explain(group, group.training->standard);
  const Eigen::VectorXi degrees = all.degrees().rowwise().sum();
  const int top = degrees.maxCoeff();
  const auto selection_of = [&](Index degree) {
    return Selection(design.leftCols((degrees.array() <= static_cast<int>(degree)).count() - 1), y);
  };
  std::vector<Subset> choices(top);
  // The dearest first.
  parallel_for(top, execution,
               [&](Index k) { choices[top - 1 - k] = selection_of(top - k).best(); });
  std::optional<FewTerms> best;
  double least = HUGE_VAL;
  for (int degree = 1; degree <= top && !(best && best->exact); ++degree) {
    const Selection selection = selection_of(degree);
    const Subset& choice = choices[degree - 1];
    const double energy = choice.energy + std::log(degree * (degree + 1));
    if (!(energy < least)) continue;
    IndexSet terms(inputs.size());
    for (const Index column : choice.columns) terms.push_back(all[column + 1]);
    const Index size = terms.size() - 1;
    const Index freedom = y.size() - size - (group.data->rows.inherited ? 2 : 1);
    const bool exact = choice.squares < 1e-16 * static_cast<double>(freedom) &&
                       energy < selection.energy(0, y.squaredNorm(), 0) - 5;
    // Such terms are large only where there is no run.
    if (!exact && choice.magnification > 5) continue;
    least = energy;
    best = {std::move(terms), selection.charge(size) + std::log(degree * (degree + 1)), exact};
  }
  return best;
}

}  // namespace bayeschaos
