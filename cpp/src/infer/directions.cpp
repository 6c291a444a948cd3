#include "infer/directions.hpp"

#include <numeric>

#include "basis/directions.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/stationary.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

constexpr Index most_directions = 2;
// In log evidence. Each direction is charged the first. After one that loses less than the second,
// or half of what its weights cost, another is tried.
constexpr double direction_odds = 3;
constexpr double hopeless = 6;
// Of the terms in the inputs themselves, beside a ridge. They may vanish.
constexpr VariancePrior beside_ridge{-3, 2.5, 0.5, 7};

// The slope of these values, and the direction in which what is left of them curves most.
std::vector<Vector> moment_guesses(const Matrix& t, const Vector& values) {
  const Vector centred = values.array() - values.mean();
  Matrix gram = dense::product(t.transpose(), t);
  gram.diagonal().array() += 1;
  const Matrix root = dense::cholesky_of(gram);
  Matrix slope = dense::product(centred.transpose(), t);
  dense::forward_solve_rows(slope, root);
  dense::back_solve_rows(slope, root);
  const Vector left = centred - dense::product(t, slope.transpose());
  const dense::Eigenpairs bends =
      dense::eigenpairs(dense::product(t.transpose(), Matrix(left.asDiagonal() * t)));
  Index strongest = 0;
  bends.values.cwiseAbs().maxCoeff(&strongest);
  return {slope.transpose(), bends.vectors.col(strongest)};
}

// A group's posterior mean at the best mode.
struct ModeFit {
  ModeFit(const Candidate& candidate, std::size_t q) : group(candidate.structure.groups[q]) {
    Evidence evidence(candidate.structure, {1});
    Vector unused;
    evidence.energy(candidate.point(), unused);
    seen = evidence.seen(q);
    component = std::make_unique<Component>(evidence.component(q, candidate.point()));
  }

  // (inputs, inputs) Those along which it varies, strongest first.
  Matrix directions() const {
    const Inputs& inputs = group.data->rows.inputs;
    const Points x = dense::stacked(group.data->rows.x, inputs.sample(64));
    Matrix moments = Matrix::Zero(x.cols(), x.cols());
    for (const Index k : thin(component->mean().cols(), 4))
      moments += gradient_moments(inputs, x,
                                  component->basis().gradient(component->mean().col(k), x, {1}));
    return dense::eigenpairs(moments).vectors;
  }

  // (sites) What its own ridge leaves of the runs.
  Vector off_the_ridge() const {
    Matrix coefficients = Matrix::Zero(component->mean().rows(), component->mean().cols());
    for (const Component::LoadedPiece& share : component->shares()) {
      const std::vector<Combination>& sums = share.piece->features.basis.combinations();
      if (share.piece->covered && !sums.empty() && sums[0].standard)
        coefficients(share.places, Eigen::indexing::all) =
            component->mean()(share.places, Eigen::indexing::all);
    }
    Seen left = seen;
    left.values -= group.data->rows.of(component->basis(), coefficients);
    return values_to_explain(group, left);
  }

  const GroupStructure& group;
  Seen seen;
  std::unique_ptr<Component> component;
};

// (inputs, inputs) Whole gradients show the directions better than a fit of a few runs does.
Matrix guessed_directions(const Candidate& candidate, std::size_t q) {
  const Matrix& slopes = candidate.structure.groups[q].data->sites.slopes;
  if (slopes.rows() < 3 || slopes.hasNaN()) return ModeFit(candidate, q).directions();
  const Matrix scaled = slopes / std::max(slopes.cwiseAbs().maxCoeff(), 1e-300);
  return dense::eigenpairs(dense::product(scaled.transpose(), scaled)).vectors;
}

const ChaosPrior& ridge_of(const Candidate& candidate, std::size_t q) {
  return dynamic_cast<const ChaosPrior&>(*candidate.structure.groups[q].find("ridge")->prior);
}

// Gives the ridge what Laplace's method adds to the energy for weights that are uniform on their
// spheres, and returns it.
double charge_for_weights(Candidate& candidate, std::size_t q) {
  const MapPrior& map = ridge_of(candidate, q).map;
  const Structure::Place place = candidate.structure.place(q, "ridge");
  std::vector<Index> weights(map.direction_size());
  std::iota(weights.begin(), weights.end(), place.first + place.size - map.direction_size());
  const Curvatures curvatures =
      principal_curvatures(energy_of(candidate.structure, {1}), candidate.point(), weights);
  const double cost =
      (curvatures.counts * (1 + std::exp(1.0) * curvatures.values.max(0.0)).log()).sum() / 2;
  Slot slot = *candidate.structure.groups[q].find("ridge");
  slot.charge = cost + direction_odds * static_cast<double>(map.base.directions.cols());
  candidate.structure.groups[q].set(std::move(slot));
  return cost;
}

// Sums that start along these directions, each with a bend. Their polynomials are for a wider law,
// so that they grow less.
MapPrior bent_sums(const Matrix& directions) {
  const Index count = directions.cols();
  return {{directions, 1.8, Vector::Zero(count)}, true, natural_order(count)};
}

// With a ridge along these directions.
Structure along(Structure structure, std::size_t q, const Matrix& directions) {
  GroupStructure& group = structure.groups[q];
  const Index count = directions.cols();
  const MapPrior map = bent_sums(directions);
  group.set({"ridge", Role::shared,
             std::make_shared<ChaosPrior>(group.data->rows.inputs,
                                          SpectrumPrior(std::vector<int>(count, 8), {}), map)});
  Slot own = *group.find("chaos");
  own.weight = beside_ridge;
  group.set(std::move(own));
  return structure;
}

// The next direction is sought from a few cheap guesses, of which the best is followed to its mode.
Candidate add_direction(const Candidate& from, std::size_t q, const Matrix& found,
                        const std::vector<Vector>& guesses, double rival, const Learner& learner) {
  Structure structure;
  std::vector<Vector> starts;
  for (const Vector& guess : guesses) {
    Matrix directions(found.rows(), found.cols() + 1);
    directions.leftCols(found.cols()) = found;
    directions.rightCols(1) = guess.norm() > 0 ? guess : Vector::Ones(guess.size());
    structure = along(from.structure, q, directions);
    Vector& start = starts.emplace_back(structure.carry_over(from.structure, from.point()));
    start[structure.place(q, "chaos").weight] = 0;
  }
  Candidate rough(structure, starts, learner, StopRule{35, 0.05});
  // Most outputs have no ridge, and their searches should end soon.
  if (rough.energy() < rival + 2 * hopeless) charge_for_weights(rough, q);
  if (!(rough.energy() < rival + 2 * hopeless + direction_odds)) return rough;
  return {structure, {rough.point()}, learner};
}

}  // namespace

bool any_unbounded(const Inputs& inputs) {
  for (Index i = 0; i < inputs.size(); ++i) {
    if (is_unbounded(inputs.law(i))) return true;
  }
  return false;
}

void try_directions(Candidate& best, std::size_t q, const Learner& learner) {
  const GroupStructure group = best.structure.groups[q];
  const Rows& rows = group.data->rows;
  const Index inputs = rows.inputs.size();
  // With fewer rows, some direction always puts them on a smooth curve.
  const Index most = std::min({most_directions, inputs - 1, (rows.size() - 8) * 4 / (5 * inputs)});
  const std::optional<Aliasing>& aliasing = group.training->sample->aliasing;
  if (most < 1 || group.data->sites.size() < 3 || (aliasing && aliasing->any_few()) ||
      has_categories(rows.inputs) || best.exact())
    return;
  const Matrix fitted = guessed_directions(best, q);
  Matrix found(inputs, 0);
  Candidate last = best;
  for (Index count = 0; count < most; ++count) {
    std::vector<Vector> guesses =
        moment_guesses(rows.t.topRows(group.data->sites.size()), ModeFit(last, q).off_the_ridge());
    guesses.emplace_back(fitted.col(count));
    last = add_direction(last, q, found, guesses, best.energy(), learner);
    if (!(last.energy() < best.energy() + 2 * hopeless)) return;
    double cost = charge_for_weights(last, q);
    const double odds = direction_odds * static_cast<double>(count + 1);
    if (const Index size = last.point().size(); last.energy() < best.energy() + hopeless + odds) {
      last.climb(learner);
      if (last.point().size() != size) cost = charge_for_weights(last, q);
    }
    if (last.energy() < best.energy()) best = last;
    const double rest =
        last.variance(q, "white") + last.variance(q, "noise") + 0.1 * last.variance(q, "chaos");
    if (last.energy() > best.energy() + odds + std::min(hopeless, cost / 2) || rest < 1e-10) return;
    found = ridge_of(last, q)
                .map.decode(last.at(q, "ridge").tail(ridge_of(last, q).map.size()))
                .directions;
  }
}

Candidate along_learned_ridge(Candidate guide, const Learner& learner) {
  guide.climb(learner);
  Structure structure = guide.structure;
  for (std::size_t q = 0; q < structure.groups.size(); ++q) {
    GroupStructure& group = structure.groups[q];
    const Problem& problem = group.training->subject.problem;
    const FitOptions& options = problem.options;
    const Index count = options.ridge ? options.ridge->learned : 0;
    const Matrix directions = guessed_directions(guide, q).leftCols(count);
    const bool bends =
        options.transform && !options.terms && !options.smoothness && any_unbounded(problem.inputs);
    const MapPrior map = bends ? bent_sums(directions) : MapPrior{{directions}, true};
    group.remove("chaos");
    if (options.smoothness) {
      group.set({"stationary", Role::shared,
                 std::make_shared<StationaryPrior>(problem.inputs, *options.smoothness, map,
                                                   options.terms)});
      continue;
    }
    const std::vector<int> tops = options.terms
                                      ? options.terms->top_degrees()
                                      : std::vector<int>(count, ChaosPrior::first_degree(count));
    auto prior = std::make_shared<ChaosPrior>(problem.inputs, SpectrumPrior(tops, {}), map);
    prior->terms = options.terms;
    group.set({"ridge", Role::shared, prior});
  }
  return {structure,
          {structure.start(Start::smooth), structure.start(Start::rough)},
          learner,
          StopRule{structure.cost() < 5e7 ? 600 : 240, 0.002}};
}

}  // namespace bayeschaos
