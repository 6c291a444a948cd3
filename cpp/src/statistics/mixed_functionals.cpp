// Linear functionals of outputs that are not linear in their latent functions. Each becomes a
// weighted sum of values: an average over a lattice, and a derivative as a central difference.
#include "quadrature/lattice.hpp"
#include "rows/responses.hpp"
#include "statistics/mixed_outputs.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos::mixed {
namespace {

// Differences lose their digits past this.
constexpr int highest_order = 2;

// Replaces each point by two about it in one input, kept within what the input's law admits.
void difference(const Law& law, Index input, Points& x, Vector& weights) {
  const double step = 2e-4 * (law.quantile(0.9999) - law.quantile(0.0001));
  require(step > 0, "a field has no derivative in an input that is fixed");
  const Range range = law.shape().admitted();
  const Index count = x.rows();
  x.col(input) = x.col(input).cwiseMax(range.lowest + step).cwiseMin(range.highest - step);
  x = dense::stacked(x, x);
  x.col(input).head(count).array() += step;
  x.col(input).tail(count).array() -= step;
  weights = dense::stacked<Vector>(weights, -weights) / (2 * step);
}

// Its points, and their weights.
std::pair<Points, Vector> as_sum(const Model& model, const Functional::Part& part,
                                 const Lattice& lattice, Random& random) {
  const Inputs& inputs = model.problem().inputs;
  const Matrix normals =
      is_average(part) ? lattice.normals(random) : Matrix::Zero(1, inputs.size());
  Points x = place_in_order(inputs, natural_order(inputs.size()), normals);
  Vector weights = Vector::Constant(x.rows(), part.weight / static_cast<double>(x.rows()));
  int order = 0;
  for (Index i = 0; i < inputs.size(); ++i) {
    const Action& action = part.actions[i];
    order += action.order;
    if (action.kind != Action::Kind::over_law)
      x.col(i) =
          action.from + (action.to - action.from) * normals.col(i).unaryExpr(&normal_cdf).array();
  }
  require(order <= highest_order, "a field or a derived quantity has derivatives up to order ",
          highest_order);
  for (Index i = 0; i < inputs.size(); ++i) {
    for (int k = 0; k < part.actions[i].order; ++k)
      difference(model.fitted_inputs().law(i), i, x, weights);
  }
  return {x, weights};
}

// All the functionals, on one shift of the lattice.
class Sums {
 public:
  Sums(const Model& model, const std::vector<Functional>& functionals, const Lattice& lattice,
       Random random)
      : count_(static_cast<Index>(functionals.size())) {
    std::vector<double> flat;
    for (Index k = 0; k < count_; ++k) {
      for (const Functional::Part& part : functionals[k].parts) {
        const auto [x, weights] = as_sum(model, part, lattice, random);
        flat.insert(flat.end(), x.data(), x.data() + x.size());
        for (const double weight : weights) terms_.emplace_back(k, weight);
      }
    }
    x_ = Points::Map(flat.data(), static_cast<Index>(terms_.size()), model.problem().inputs.size());
  }

  // (functionals * outputs)
  Vector of(const Function& function) const {
    const Matrix values = function(x_, {1});
    Matrix sums = Matrix::Zero(values.cols(), count_);
    for (Index row = 0; row < values.rows(); ++row)
      sums.col(terms_[row].first) += terms_[row].second * values.row(row);
    return sums.reshaped();
  }

 private:
  Index count_;
  Points x_;
  std::vector<std::pair<Index, double>> terms_;  // Each point's functional and weight.
};

}  // namespace

// As in sampled_statistic.hpp, the posterior median shows each lattice's error.
Estimate predict(const Posterior& posterior, const std::vector<Functional>& functionals,
                 const Execution& execution) {
  constexpr Index sets = 16;
  constexpr Index each = 15;
  Index averages = 0;
  for (const Functional& functional : functionals)
    averages += std::count_if(functional.parts.begin(), functional.parts.end(), is_average);
  require(averages <= 100, "a field or a derived quantity takes 100 averages at a time, not ",
          averages);
  const Lattice lattice(509 / std::max<Index>(averages, 1), posterior.inputs().size());
  const std::vector<Function> functions = posterior.draw(sets * each, posterior.seed(), execution);
  Matrix of_median(static_cast<Index>(functionals.size()) * posterior.outputs(), sets);
  Matrix draws(of_median.rows(), sets * each);
  parallel_for(sets, execution, [&](Index set) {
    const Sums sums(posterior.model(), functionals, lattice,
                    {posterior.seed(), Stream::points, set});
    of_median.col(set) = sums.of(posterior.mean_function());
    for (Index k = set * each; k < (set + 1) * each; ++k)
      draws.col(k) = sums.of(functions[k]) - of_median.col(set);
  });
  const Vector value = of_median.rowwise().mean();
  const Matrix departures = (of_median.colwise() - value) / std::sqrt(sets * (sets - 1));
  draws += dense::product(
      departures, Random(posterior.seed(), Stream::points, sets).normals(sets, draws.cols()));
  const Estimate drawn((draws.colwise() + value).transpose());
  return drawn.with_moments(value, drawn.std());
}

}  // namespace bayeschaos::mixed
