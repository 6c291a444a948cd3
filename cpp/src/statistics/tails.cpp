#include "statistics/tails.hpp"

#include "noise/heavy_tail.hpp"
#include "posterior/other_laws.hpp"
#include "posterior/scatter.hpp"
#include "statistics/sampled_statistic.hpp"
#include "statistics/ties.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// A model of the function alone, to draw from.
std::shared_ptr<const Model> quantity_of(const Posterior& posterior,
                                         const std::vector<Index>& outputs,
                                         const std::function<Vector(const Matrix&)>& function) {
  const Model& model = posterior.model();
  FitOptions options;
  options.seed = posterior.seed();
  Matrix y = Matrix::Zero(std::max<Index>(posterior.x().rows(), 1), 1);
  for (Index row = 0; row < posterior.x().rows(); ++row) {
    const Matrix own = posterior.y()(Eigen::seqN(row, 1), outputs);
    if (own.hasNaN())
      y(row, 0) = std::nan("");
    else
      y(row, 0) = std::clamp(function(own)[0], -1e100, 1e100);
  }
  if (y.cwiseAbs().maxCoeff<Eigen::PropagateNumbers>() < 1e-100) y.array() *= 0;
  require(!y.array().isNaN().all(), "a system of limits needs a run that has all of their outputs");
  return std::make_shared<const Model>(
      view_problem(model, std::move(y), std::move(options)),
      model.mixing() != nullptr ? model.shared_latent() : posterior.shared_model(),
      model.whole_mixing().only(outputs).then(
          [function](const Matrix& values) -> Matrix { return function(values); }, 1),
      true);
}

Vector central_at(const Model& model, const Matrix& u) {
  const Inputs& inputs = model.problem().inputs;
  return central_runs(model, at_scores(inputs, u), u.rightCols(u.cols() - inputs.size()));
}

std::vector<Rising> functions_of(const std::shared_ptr<const Model>& model,
                                 const Execution& execution) {
  require(!model->any_random() || model->scatter().is_joint(),
          "the tails of a random simulator are found for at most ", Scatter::most_scores,
          " outputs or functions of a field; fit the quantity as an output itself");
  std::vector<Rising> functions{[model](const Matrix& u) { return central_at(*model, u); }};
  for (const Function& draw : Posterior(model).draw(6, model->problem().options.seed, execution)) {
    functions.emplace_back([model, draw](const Matrix& u) -> Vector {
      const Points x = at_scores(model->problem().inputs, u);
      if (u.cols() == x.cols()) return draw(x, {1});
      return draw(x, {1}) - model->mean_function()(x, {1}) + central_at(*model, u);
    });
  }
  return functions;
}

// How far an output is outside its limit, in units of its runs' spread.
Eigen::ArrayXd excess_of(const Eigen::ArrayXd& y, Range range, double spread) {
  return (y - range.highest).max(range.lowest - y) / spread;
}

}  // namespace

Tail::Tail(const Posterior& posterior, const std::vector<Index>& outputs,
           const std::function<Vector(const Matrix&)>& function,
           const std::vector<TailStart>& starts, const Execution& execution)
    : model_(quantity_of(posterior, outputs, function)),
      proposal_(posterior.inputs(), scatter_size(*model_), functions_of(model_, execution), starts,
                posterior.seed(), execution) {}

Vector Tail::at(const Matrix& u) const { return central_at(*model_, u); }

Matrix Tail::draws(Index size, const Sums& sums, bool is_share, const Execution& execution) const {
  const auto sets_of = [&](Index points) {
    return [this, &sums, lattice = proposal_.lattice(points)](Random& random) -> PointSet {
      auto sample = std::make_shared<const TailProposal::Sample>(proposal_.sample(lattice, random));
      return {sample->x,
              [sample, sums](const Vector& values, Index) { return sums(*sample, values); },
              sample->u.rightCols(sample->u.cols() - sample->x.cols())};
    };
  };
  return sample_statistic(
             *model_,
             {size, sets_of(4093), white_noise, false, sets_of(8191), false, false, is_share},
             execution)
      .draws;
}

// A spike is a doubted run's miss, added at any point: see spikes.hpp.
Matrix Tail::above(const Vector& levels, const Execution& execution) const {
  const auto sums = [&](const TailProposal::Sample& sample, const Vector& values) -> Vector {
    Vector beyond = Vector::Zero(levels.size() + 1);
    for (Index k = 0; k < values.size(); ++k)
      beyond[std::lower_bound(levels.begin(), levels.end(), values[k]) - levels.begin()] +=
          sample.weights[k];
    for (Index k = levels.size() - 1; k > 0; --k) beyond[k] += beyond[k + 1];
    // The weights sum to 1 only roughly, so a likely event is all but the rest.
    const auto own = beyond.tail(levels.size()).array();
    return (own > 0.5).select(own + 1 - sample.weights.sum(), own);
  };
  Matrix p = draws(levels.size(), sums, true, execution);
  Random random(model_->problem().options.seed, Stream::remainder);
  for (const Doubt& doubt : model_->doubts()) {
    const Eigen::ArrayXd usual = median(model_->problem().inputs.sample(1000));
    const Vector misses = model_->misses_of(doubt.rows, doubt.outputs);
    Eigen::RowVectorXd shares = Eigen::RowVectorXd::Zero(levels.size());
    for (const double miss : misses)
      shares += levels.unaryExpr(
          [&](double level) { return (usual + miss > level).cast<double>().mean(); });
    for (Index draw = 0; draw < p.rows(); ++draw)
      p.row(draw) += spike_rate(draw, random) / static_cast<double>(doubt.runs) * shares;
  }
  // What no point met may still happen, though more rarely than any climb goes.
  // Samples of the inputs' law leave room for more: Jeffreys' prior gives it half of one's weight.
  const Inputs& inputs = model_->problem().inputs;
  for (auto draw : p.rowwise()) {
    if (inputs.sampled())
      draw.array() +=
          std::pow(random.normal(), 2) / static_cast<double>(2 * inputs.samples().rows());
    draw = draw.cwiseMax(1e-16 * random.uniform()).cwiseMin(1);
  }
  return p;
}

Matrix Tail::levels(const Vector& probabilities, const Execution& execution) const {
  const auto sums = [&](const TailProposal::Sample& sample, const Vector& values) -> Vector {
    return sample.levels(values, probabilities);
  };
  return draws(probabilities.size(), sums, false, execution);
}

void check_limits(const Posterior& posterior, const std::vector<Limit>& limits) {
  for (const auto& [output, range, probability] : limits) {
    require(posterior.output(output).period == 0, "'", posterior.labels().outputs[output],
            "' has a period, and so no limit; derive its distance from an aim, and limit that");
    require(range.bounded() && range.lowest < range.highest, "the limit on '",
            posterior.labels().outputs[output],
            "' needs a lower end, an upper end, or a lower end below an upper one");
    require(probability == 0 || (probability >= 1e-12 && probability <= 0.5),
            "the probability of a limit must be from 1e-12 to 0.5, not ", probability);
  }
}

Tail tail_beyond(const Posterior& posterior, std::vector<Limit> limits, bool all,
                 const Execution& execution) {
  require(!limits.empty(), "there are no limits");
  check_limits(posterior, limits);
  std::vector<Index> outputs;
  std::vector<std::pair<Index, double>> columns;  // Of each limit, with its output's spread.
  for (const Limit& limit : limits) {
    const Index place = std::find(outputs.begin(), outputs.end(), limit.output) - outputs.begin();
    if (place == static_cast<Index>(outputs.size())) outputs.push_back(limit.output);
    columns.emplace_back(place, posterior.model().typical_spread(limit.output));
  }
  const Ties ties(posterior, execution);
  for (std::size_t k = 0; k < limits.size(); ++k) {
    Range& range = limits[k].range;
    range = {ties.moved(range.lowest, limits[k].output, 2, columns[k].second, -1),
             ties.moved(range.highest, limits[k].output, 2, columns[k].second)};
  }
  const auto excess = [limits, columns, all](const Matrix& y) -> Vector {
    Eigen::ArrayXd most = Eigen::ArrayXd::Constant(y.rows(), all ? HUGE_VAL : -HUGE_VAL);
    for (std::size_t k = 0; k < limits.size(); ++k) {
      const Eigen::ArrayXd own =
          excess_of(y.col(columns[k].first), limits[k].range, columns[k].second);
      most = all ? most.min(own).eval() : most.max(own).eval();
    }
    return most;
  };
  return {posterior, outputs, excess, {{0, 0}}, execution};
}

}  // namespace bayeschaos
