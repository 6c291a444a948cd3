#include "infer/relevance.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "kernels/terms.hpp"
#include "kernels/white.hpp"
#include "noise/learned_noise.hpp"
#include "support/order.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr double never = -std::numeric_limits<double>::infinity();
// A kept term's variance is 1, 0.1, ... or 1e-11 of the output's, each as likely.
constexpr Index variance_steps = 12;
// The prior odds of one more term.
constexpr double term_odds = 0.7;
// The misfit's variance has a prior that is flat in its logarithm, from here to 2.
constexpr double least_misfit = 1e-12;

double variance_at(Index step) { return std::pow(0.1, static_cast<double>(step)); }

struct ChosenTerms {
  std::vector<Index> terms{0};
  std::vector<double> variances{constant_variance};
  double misfit = 1;

  Index size() const { return static_cast<Index>(terms.size()) - 1; }
};

// A choice's least-squares problem, solved.
struct Solved {
  Vector weights;   // One over each run's standard deviation.
  Matrix range;     // The runs' rows of an orthonormal basis of the weighted columns.
  Vector residual;  // Weighted.
  double energy;    // Minus the log evidence.
};

class Machine {
 public:
  Machine(const Basis& basis, const Training& training)
      : basis_(basis),
        sites_(training.data->sites),
        seen_(training.standard),
        design_(basis.design(sites_.x, {1})),
        learns_noise_(training.runs.learns_noise),
        log_prior_(basis.size()) {
    // Every total degree is as likely as any other, however many terms it has.
    const Eigen::VectorXi totals = basis.terms().degrees().rowwise().sum();
    Vector counts = Vector::Zero(totals.maxCoeff() + 1);
    for (const int total : totals) ++counts[total];
    const auto degrees = static_cast<double>(std::max<Index>((counts.array() > 0).count() - 1, 1));
    log_prior_ = -(counts(totals).array() * degrees * variance_steps).log();
  }

  Index most_terms() const { return std::min<Index>({sites_.size() - 2, design_.cols() - 1, 150}); }
  double cost(Index terms) const {
    return static_cast<double>(terms * (design_.size() * terms + 3000 * design_.cols()));
  }

  Parts parts(const ChosenTerms& choice) const {
    IndexSet kept(basis_.inputs().size());
    for (Index k = 1; k <= choice.size(); ++k) kept.push_back(basis_.terms()[choice.terms[k]]);
    Parts parts;
    parts.kernels.push_back(terms_kernel({basis_.inputs(), kept},
                                         Vector::Map(choice.variances.data(), choice.size() + 1)));
    if (learns_noise_)
      parts.noises.push_back(std::make_shared<LearnedNoise>(choice.misfit, Vector()));
    else
      parts.kernels.push_back(white_kernel(choice.misfit));
    return parts;
  }

  // Gram-Schmidt, twice over, on the weighted columns above the prior's precisions.
  Solved solve(const ChosenTerms& choice) const {
    const auto variances = Eigen::ArrayXd::Map(choice.variances.data(), choice.size() + 1);
    const Vector shares =
        learns_noise_ ? Vector(sites_.repeats.cwiseInverse()) : Vector::Ones(sites_.size());
    const Vector weights = (choice.misfit * shares + seen_.known_variance).array().rsqrt();
    const Index runs = sites_.size();
    const Index size = choice.size() + 1;
    Matrix q = Matrix::Zero(runs + size, size + 1);
    q.topRows(runs) << weights.asDiagonal() * design_(Eigen::indexing::all, choice.terms),
        weights.cwiseProduct(seen_.values.col(0));
    q.bottomLeftCorner(size, size).diagonal() = variances.rsqrt();
    double energy =
        (variances.log().sum() + sites_.pure_error.freedom.sum() * std::log(choice.misfit) +
         seen_.deviations.squaredNorm() / choice.misfit) /
            2 -
        weights.array().log().sum();
    for (Index k = 0; k <= size; ++k) {
      for (int pass = 0; pass < 2; ++pass)
        q.col(k) -= q.leftCols(k) * Vector(q.leftCols(k).transpose() * q.col(k));
      const double length = q.col(k).norm();
      energy += k < size ? std::log(length) : length * length / 2;
      if (k < size) q.col(k) /= length;
    }
    return {weights, q.topLeftCorner(runs, size), q.col(size).head(runs), energy};
  }

  // (terms, variance_steps) What adding each would do to the log posterior, apart from term_odds.
  // The two sums are Tipping and Faul's sparsity and quality.
  Eigen::ArrayXXd gains(const ChosenTerms& choice) const {
    const Solved solved = solve(choice);
    const Matrix rows = design_.transpose() * solved.weights.asDiagonal();
    const Eigen::ArrayXd sparsity =
        (dense::row_squares(rows) - dense::row_squares(dense::product(rows, solved.range)))
            .cwiseMax(0);
    const Eigen::ArrayXd quality = (rows * solved.residual).cwiseAbs2();
    Eigen::ArrayXXd gains(design_.cols(), variance_steps);
    for (Index step = 0; step < variance_steps; ++step) {
      const Eigen::ArrayXd growth = 1 + variance_at(step) * sparsity;
      gains.col(step) = (variance_at(step) * quality / growth - growth.log()) / 2 + log_prior_;
    }
    gains(choice.terms, Eigen::indexing::all).setConstant(never);
    return gains;
  }

  // Each term of an exactly sparse function gains little until the rest are in, so a sampler would
  // never start. The greedy path goes past that, and its most probable point is kept.
  ChosenTerms greedy(const Execution& execution) const {
    ChosenTerms choice;
    ChosenTerms best;
    double prior = 0;
    double best_score = -solve(choice).energy;
    while (choice.size() < std::min(most_terms(), 2 * sites_.size() / 3) &&
           choice.misfit > least_misfit) {
      execution.check();
      Index term = 0;
      gains(choice).col(1).maxCoeff(&term);
      choice.terms.push_back(term);
      choice.variances.push_back(variance_at(1));
      prior += std::log(term_odds * static_cast<double>(choice.size())) + log_prior_[term];
      double energy = solve(choice).energy;
      for (ChosenTerms lower = choice; (lower.misfit *= 0.7) > 0.7 * least_misfit;) {
        const double trial = solve(lower).energy;
        if (trial >= energy) break;
        energy = trial;
        choice = lower;
      }
      if (prior - energy > best_score)
        std::tie(best_score, best) = std::pair(prior - energy, choice);
    }
    return best;
  }

  // There are most_terms() places, each empty or holding a term. This redraws as many, at random,
  // each from its exact conditional law, and then moves the misfit by Metropolis' rule.
  void sweep(ChosenTerms& choice, Random& random) const {
    Eigen::ArrayXXd odds;  // For the choice as it stands; empty if not known.
    double top = 0;
    for (Index turn = 0; turn < most_terms(); ++turn) {
      if (const Index place = 1 + random.below(most_terms()); place <= choice.size()) {
        choice.terms.erase(choice.terms.begin() + place);
        choice.variances.erase(choice.variances.begin() + place);
        odds.resize(0, 0);
      }
      if (odds.size() == 0) {
        odds = gains(choice);
        top = std::max(odds.maxCoeff(), 0.0);
        odds = (odds > top - 50).select((odds - top).max(-50.0).exp(), 0);
      }
      const auto others = static_cast<double>(choice.size());
      const double empty = std::exp(-top) * (static_cast<double>(most_terms()) - others) /
                           (term_odds * (others + 1));
      double left = random.uniform() * (empty + odds.sum()) - empty;
      for (Index k = 0; left > 0 && k < odds.size(); ++k) {
        left -= odds(k);
        if (left > 0) continue;
        choice.terms.push_back(k % odds.rows());
        choice.variances.push_back(variance_at(k / odds.rows()));
        odds.resize(0, 0);
      }
    }
    double energy = solve(choice).energy;
    for (const double step : {2.0, 0.5, 0.5, 0.1}) {
      ChosenTerms trial = choice;
      trial.misfit *= std::exp(step * random.normal());
      if (trial.misfit < least_misfit / 2 || trial.misfit > 2) continue;
      const double proposed = solve(trial).energy;
      if (std::log(random.uniform()) < energy - proposed)
        std::tie(energy, choice) = std::pair(proposed, trial);
    }
  }

 private:
  const Basis& basis_;
  const Sites& sites_;
  const Seen& seen_;
  Matrix design_;
  bool learns_noise_;
  Eigen::ArrayXd log_prior_;
};

}  // namespace

GroupState learn_relevance(const Training& training, Index count, const Learner& learner) {
  const std::optional<Basis>& basis = training.subject.problem.basis;
  if (!basis) throw std::invalid_argument("the sparse prior needs a basis");
  const Machine machine(*basis, training);
  const ChosenTerms start = machine.greedy(learner.execution);
  constexpr Index chains = 2;
  const Index length =
      std::clamp<Index>(static_cast<Index>(1e11 / machine.cost(start.size() + 1)), 24, 120);
  const Index warmup = length / 3;
  std::vector<ChosenTerms> kept(chains * length);
  Matrix trace(length, chains);
  std::atomic<Index> finished{0};
  parallel_for(chains, learner.execution, [&](Index chain) {
    Random random(learner.seed, Stream::chain, chain);
    ChosenTerms choice = start;
    for (Index k = -warmup; k < length; ++k) {
      learner.execution.check();
      machine.sweep(choice, random);
      learner.progress(static_cast<double>(++finished) /
                       static_cast<double>(chains * (warmup + length)));
      if (k < 0) continue;
      kept[chain * length + k] = choice;
      trace(k, chain) = std::log(choice.misfit);
    }
  });
  GroupState learned{training.subject.outputs,
                     training.scale,
                     {},
                     {},
                     {split_r_hat(trace), effective_size(trace), 1, 0, chains * length}};
  for (const Index draw : thin(chains * length, count))
    learned.draws.push_back(machine.parts(kept[draw]));
  return learned;
}

}  // namespace bayeschaos
