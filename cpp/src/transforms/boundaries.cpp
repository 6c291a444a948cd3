#include "transforms/boundaries.hpp"

#include <algorithm>

#include "support/dense.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

constexpr double curvature_std = 0.3;
// Past this many inputs, a boundary is in all of them, and its curvature has only squares.
constexpr std::size_t few_inputs = 5;

template <class Visit>
void for_each_product(const BoundaryForm& form, const Visit& visit) {
  const std::size_t size = form.inputs.size();
  const double std =
      curvature_std / std::sqrt(size) / (size <= few_inputs ? std::pow(size, 0.25) : 1);
  for (std::size_t a = 0; a < size && form.curved; ++a) {
    for (std::size_t b = size <= few_inputs ? 0 : a; b <= a; ++b)
      visit(form.inputs[a], form.inputs[b], std);
  }
}

// A standard normal value between these.
double normal_between(double low, double high, Random& random) {
  if (low > 0) return -normal_between(-high, -low, random);
  const double below = normal_cdf(low);
  return std::clamp(normal_quantile(below + random.uniform() * (normal_cdf(high) - below)), low,
                    high);
}

}  // namespace

Matrix BoundaryForm::design(const Matrix& t) const {
  Matrix out(t.rows(), 1 + inputs.size());
  out << Vector::Ones(t.rows()), t(Eigen::indexing::all, inputs) / std::sqrt(inputs.size());
  for_each_product(*this, [&](Index i, Index j, double std) {
    out.conservativeResize(Eigen::NoChange, out.cols() + 1);
    out.rightCols(1) = std * t.col(i).cwiseProduct(t.col(j));
  });
  return out;
}

Gate BoundaryForm::gate(const Vector& coefficients, Index all_inputs) const {
  const Index side = curved ? all_inputs : 0;
  Gate out{coefficients[0], Vector::Zero(all_inputs), Matrix::Zero(side, side)};
  auto next = static_cast<Index>(inputs.size());
  out.weights(inputs) = coefficients.segment(1, next) / std::sqrt(next);
  for_each_product(*this, [&](Index i, Index j, double std) {
    out.curvature(i, j) = std * coefficients[++next];
  });
  return out;
}

// A fifth of the prior is on all the inputs, and the rest halves with each one more.
double BoundaryForm::charge(Index varying_inputs) const {
  const auto size = static_cast<Index>(inputs.size());
  double probability = 0.8;
  for (Index k = 0; k < size; ++k)
    probability *= 0.5 * static_cast<double>(k + 1) / static_cast<double>(varying_inputs - k);
  if (size == varying_inputs) probability = 2 * probability + 0.2;
  const double bent = size == 1 ? 0.1 : 0.5;
  return -std::log(probability * (curved ? bent : 1 - bent));
}

// Inputs are added one at a time, each the one that parts the runs best.
Boundaries::Boundaries(const Matrix& t, const Vector& sides, const std::vector<Index>& varying,
                       Seed seed)
    : inputs_(t.cols()), seed_(seed) {
  const auto count = static_cast<Index>(varying.size());
  std::vector<Index> chosen;
  while (chosen.size() < std::min(few_inputs, varying.size() - 1)) {
    std::pair<double, Index> best{HUGE_VAL, varying[0]};
    for (const Index i : varying) {
      if (std::count(chosen.begin(), chosen.end(), i) > 0) continue;
      BoundaryForm form{chosen, false};
      form.inputs.push_back(i);
      best = std::min(best, {add(form, t, sides, count), i});
      form.curved = true;
      if (count <= 12 || chosen.empty()) best = std::min(best, {add(form, t, sides, count), i});
    }
    chosen.push_back(best.second);
    if (best.first > charge_ + 3) break;
  }
  for (const bool curved : {false, true}) add({varying, curved}, t, sides, count);
  std::stable_sort(forms_.begin(), forms_.end(),
                   [](const Fitted& a, const Fitted& b) { return a.charge < b.charge; });
}

double Boundaries::add(const BoundaryForm& form, const Matrix& t, const Vector& sides,
                       Index varying) {
  Matrix design = sides.asDiagonal() * form.design(t);
  // Far less than the usual gap between runs, and enough for a form that cannot part them.
  const double softness = std::pow(0.1 / static_cast<double>(t.rows()), 2);
  const Inequalities parted(design, Vector::Zero(t.rows()), softness);
  const double charge = form.charge(varying) - parted.log_probability;
  Matrix root = parted.covariance;
  if (!std::isfinite(charge)) return HUGE_VAL;
  if (charge > charge_ + 8 || !((design * parted.mean).minCoeff() > 0) || !dense::cholesky(root))
    return charge;
  dense::clear_upper(root);
  forms_.push_back({form, std::move(design), parted.mean, std::move(root), charge});
  charge_ = std::min(charge_, charge) - std::log1p(std::exp(-std::abs(charge_ - charge)));
  return charge;
}

Gate Boundaries::central() const { return forms_[0].form.gate(forms_[0].mean, inputs_); }

// Gibbs sampling along the axes of the approximate posterior, within the exact inequalities.
Gate Boundaries::draw(Index k, Index count) const {
  double left = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
  auto fitted = forms_.begin();
  while (fitted + 1 != forms_.end() && (left -= std::exp(charge_ - fitted->charge)) > 0) ++fitted;
  Random random(seed_, Stream::unseen, 1 + k);
  const Matrix axes = fitted->root.colwise().normalized();
  const Matrix changes = dense::product(fitted->design, axes);
  Vector point = fitted->mean;
  Eigen::ArrayXd margins = fitted->design * point;
  for (Index step = 0; step < 25 * axes.cols(); ++step) {
    const Index axis = step % axes.cols();
    const auto change = changes.col(axis).array();
    const Eigen::ArrayXd ends = -(1 - 1e-6) * margins / change;
    const double here = point.dot(axes.col(axis));
    const double move =
        normal_between(here + (change > 0).select(ends, -HUGE_VAL).maxCoeff(),
                       here + (change < 0).select(ends, HUGE_VAL).minCoeff(), random) -
        here;
    point += move * axes.col(axis);
    margins += move * change;
  }
  return fitted->form.gate(point, inputs_);
}

}  // namespace bayeschaos
