#include "fusion/joint_posterior.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "functionals/atoms.hpp"
#include "gaussian/kernel_factor.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

using Piece = JointPosterior::Piece;

// The prior on all weights and their observations, as they are gathered.
class Assembly {
 public:
  Assembly(const std::vector<JointOutput>& outputs, const std::vector<Hyperparameters>& hypers)
      : outputs_(outputs), hypers_(hypers), remainders(Vector::Zero(size())) {
    for (Index q = 0; q < size(); ++q) {
      const Facts& facts = *outputs[q].facts;
      const Fused& fused = fused_of(hypers[q]);
      starts.push_back(starts.back() + facts.size());
      remainders[q] =
          hypers[q].remainder + std::pow(fused.cheaper_scale, 2) * facts.inherited_remainder;
      values = dense::stacked(values, facts.corrected(fused.slopes));
      noise = dense::stacked(noise, facts.diagonal(hypers[q], hypers[q].remainder));
    }
  }

  Index size() const { return static_cast<Index>(outputs_.size()); }

  void add_own_part(const Source& source, Index c, const Execution& execution) {
    const Spectrum& spectrum = hypers_[c].spectrum;
    const Fused& fused = fused_of(hypers_[c]);
    const Index rows = starts.back() - starts[c];
    // No row can feel a term that is far below its noise.
    const Listing listing =
        source.listing(spectrum, fused, listed_terms(rows),
                       1e-4 * noise.tail(rows).minCoeff() / static_cast<double>(rows));
    Vector loadings = Vector::Unit(size(), c);
    for (Index q = c; q < size(); ++q) {
      const Facts& facts = *outputs_[q].facts;
      if (q > c) loadings[q] = fused_of(hypers_[q]).loadings[c];
      Matrix design =
          listing.block.rows(design_of(listing.block.basis, facts.functionals, execution));
      noise.segment(starts[q], facts.size()) +=
          loadings[q] * loadings[q] *
          source.dropped_variances(spectrum, fused, listing, facts, design);
      remainders[q] += loadings[q] * loadings[q] * listing.dropped;
      design *= loadings[q];
      cells_.push_back({starts[q], std.size(), std::move(design)});
    }
    add_piece({listing.block, loadings, false}, 0);
  }

  // The factor on the mean is the last weight that this adds.
  void add_inherited(const Inherited& inherited, Index q) {
    const Facts& facts = *outputs_[q].facts;
    const Fused& fused = fused_of(hypers_[q]);
    const Vector loadings = Vector::Unit(size(), q) / outputs_[q].unit;
    cells_.push_back({starts[q], std.size(), fused.cheaper_scale * facts.inherited_errors});
    add_piece({inherited.errors, fused.cheaper_scale * loadings, true}, 0);
    cells_.push_back({starts[q], std.size(), facts.inherited_mean});
    add_piece({{inherited.basis, inherited.variation,
                Vector::Constant(1, fused.cheaper_spread * std::abs(fused.cheaper_scale))},
               loadings,
               true},
              fused.cheaper_scale);
  }

  // These weights are of the gradients' errors, and no part of the function.
  void add_biases(Index q) {
    const Facts& facts = *outputs_[q].facts;
    if (facts.slopes() == 0) return;
    Matrix marks = Matrix::Zero(facts.slopes(), facts.input_sizes.size());
    for (Index k = 0; k < facts.slopes(); ++k) marks(k, facts.slope_inputs[k]) = 1;
    cells_.push_back({starts[q] + facts.sites.size(), std.size(), std::move(marks)});
    add_weights(facts.slope_bias(fused_of(hypers_[q]).slopes).cwiseSqrt(), 0);
  }

  Matrix take_rows() {
    Matrix rows = Matrix::Zero(starts.back(), std.size());
    for (const Cell& cell : cells_)
      rows.block(cell.row, cell.column, cell.entries.rows(), cell.entries.cols()) = cell.entries;
    cells_.clear();
    return rows;
  }

 private:
  struct Cell {
    Index row;
    Index column;
    Matrix entries;
  };

  void add_weights(const Vector& spread, double centre) {
    mean = dense::stacked<Vector>(mean, Vector::Constant(spread.size(), centre));
    std = dense::stacked(std, spread);
  }

  void add_piece(Piece piece, double centre) {
    piece.first = std.size();
    add_weights(piece.block.std, centre);
    pieces.push_back(std::move(piece));
  }

  const std::vector<JointOutput>& outputs_;
  const std::vector<Hyperparameters>& hypers_;
  std::vector<Cell> cells_;

 public:
  std::vector<Index> starts{0};
  std::vector<Piece> pieces;
  Vector remainders;
  Vector values;
  Vector noise;
  Vector mean;
  Vector std;
};

std::vector<std::vector<Index>> rows_of_runs(const Facts& facts, Index first) {
  std::vector<std::vector<Index>> runs(facts.sites.size());
  for (Index site = 0; site < facts.sites.size(); ++site) runs[site].push_back(first + site);
  for (Index k = 0; k < facts.slopes(); ++k)
    runs[facts.slope_sites[k]].push_back(first + facts.sites.size() + k);
  return runs;
}

// The user's prior has no remainder, so exact facts that it cannot fit would give a wrong answer
// with no error bar.
void check_exact(const Observations& data, const Matrix& mean) {
  const Eigen::ArrayXd misses = (dense::product(data.rows, mean) - data.values).array().abs();
  require(
      (data.noise_variance.array() > 0 || misses <= 1e-6 * (1 + data.values.cwiseAbs().maxCoeff()))
          .all(),
      "no polynomial of this basis and prior meets every exact run and observation. Give their "
      "noise, raise the degree, or use the default prior");
}

}  // namespace

Index listed_terms(Index rows) {
  return rows > 3000 ? 1500 : std::clamp<Index>(10 * rows, 1000, 6000);
}

JointPosterior::JointPosterior(const Source* source, const std::vector<JointOutput>& outputs,
                               const std::vector<Hyperparameters>& hypers, bool users_prior,
                               const Execution& execution) {
  Assembly all(outputs, hypers);
  for (Index q = 0; q < all.size(); ++q) {
    if (source != nullptr) all.add_own_part(*source, q, execution);
    if (outputs[q].inherited != nullptr) all.add_inherited(*outputs[q].inherited, q);
    scale_weights_.push_back(all.std.size() - 1);
    all.add_biases(q);
    runs_.push_back(rows_of_runs(*outputs[q].facts, all.starts[q]));
  }
  pieces_ = std::move(all.pieces);
  remainders_ = all.remainders;
  floors_ = (users_prior ? 0 : rounding_floor(all.values.size())) * all.std.cwiseAbs2();
  Observations data{all.take_rows(), all.values, all.noise};
  data.noise_variance += floors(data.rows);
  const Form by_size = data.rows.rows() <= data.rows.cols() ? Form::kernel : Form::precision;
  weights_ =
      std::make_unique<GaussianPosterior>(GaussianPrior::independent(all.mean, all.std), data,
                                          users_prior ? Form::automatic : by_size, execution);
  if (users_prior) check_exact(data, weights_->mean());
}

Matrix JointPosterior::rows(Index output, const PointsRef& x, RowCache& cache) const {
  Matrix out = Matrix::Zero(x.rows(), floors_.size());
  for (const Piece& piece : pieces_) {
    if (!piece.reaches(output)) continue;
    const Block& block = piece.block;
    Matrix own;
    Matrix& rows = piece.shared ? cache[{&block.basis.terms(), block.root.get()}] : own;
    if (rows.size() == 0) rows = block.rows(block.basis.design(x, {1}));
    out.middleCols(piece.first, rows.cols()) = piece.loadings[output] * rows;
  }
  return out;
}

Vector JointPosterior::floors(const Matrix& rows) const {
  Vector sums = Vector::Zero(rows.rows());
  for (Index j = 0; j < rows.cols(); ++j) sums += floors_[j] * rows.col(j).cwiseAbs2();
  return sums;
}

// With P the run's block of the precision and w its weights, its residuals are inverse(P) w, of
// covariance inverse(P).
Dual JointPosterior::dual(Index output) const {
  const std::vector<std::vector<Index>>& runs = runs_[output];
  const Dual each = weights_->dual();
  const auto count = static_cast<Index>(runs.size());
  const Index first = runs.empty() ? 0 : runs[0][0];
  Dual out{each.weights.middleRows(first, count), each.precision.segment(first, count)};
  if (std::all_of(runs.begin(), runs.end(), [](const auto& rows) { return rows.size() == 1; }))
    return out;
  std::vector<Matrix> blocks = weights_->precision_blocks(runs);
  for (Index site = 0; site < count; ++site) {
    // Rounding may have left nothing of the block, and then the gradient stays in.
    if (!dense::cholesky(blocks[site])) continue;
    Matrix solved = Matrix::Identity(2, blocks[site].rows());
    solved.row(1) = each.weights(runs[site], 0).transpose();
    dense::forward_solve_rows(solved, blocks[site]);
    out.precision[site] = 1 / solved.row(0).squaredNorm();
    out.weights(site, 0) = solved.row(0).dot(solved.row(1)) * out.precision[site];
  }
  return out;
}

Eigen::Vector2d JointPosterior::cheaper_scale(Index output) const {
  const Index weight = scale_weights_[output];
  return {weights_->mean()(weight, 0),
          weights_->variance_of(Vector::Unit(floors_.size(), weight).transpose())[0]};
}

}  // namespace bayeschaos
