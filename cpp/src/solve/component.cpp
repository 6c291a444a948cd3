#include "solve/component.hpp"

namespace bayeschaos {

Component::Component(std::shared_ptr<const Solution> solution, Index output)
    : solution_(std::move(solution)),
      output_(output),
      basis_(solution_->system().pieces[0].features.basis) {
  const System& system = solution_->system();
  std::vector<Basis> bases;
  for (const Piece& piece : system.pieces) {
    const double loading = piece.by_output[output];
    rest_ += loading * loading * piece.features.rest;
    if (loading == 0 || piece.size() == 0) continue;
    shares_.push_back({&piece, loading, {}});
    bases.push_back(piece.features.basis);
  }
  rest_ += solution_->floor();
  BasisUnion all(bases);
  basis_ = all.basis;
  for (std::size_t k = 0; k < shares_.size(); ++k) shares_[k].places = std::move(all.places[k]);
  const Matrix weights = solution_->weights();
  mean_ = coefficients(weights);
  for (const LoadedPiece& share : shares_) {
    const Features& features = share.piece->features;
    if (features.is_factor)
      factor_ = features.mean + features.std[0] * weights(share.piece->first, 0);
    if (features.mean != 0)
      mean_(share.places, Eigen::indexing::all) += features.coefficients(
          Matrix::Constant(features.std.size(), mean_.cols(), share.loading * features.mean));
  }
}

Matrix Component::coefficients(const Matrix& weights) const {
  Matrix sum = Matrix::Zero(basis_.size(), weights.cols());
  for (const LoadedPiece& share : shares_) {
    const Piece& piece = *share.piece;
    sum(share.places, Eigen::indexing::all) +=
        piece.features.coefficients((share.loading * piece.features.std).asDiagonal() *
                                    weights.middleRows(piece.first, piece.size()));
  }
  return sum;
}

Matrix Component::draw_errors(Index count, Random& random) const {
  return coefficients(solution_->draw_errors(count, random).transpose());
}

Matrix Component::covariance() const {
  return coefficients(coefficients(solution_->covariance()).transpose());
}

PointMoments Component::predict(const Rows& points, FeatureCache& cache) const {
  return solution_->predict(Vector::Unit(solution_->system().chain.outputs(), output_), points,
                            cache);
}

// A quarter of the variance of their sum, less that of their difference.
Vector Component::covariance_with(const Component& other, const Rows& points,
                                  FeatureCache& cache) const {
  if (other.solution_ != solution_) return Vector::Zero(points.size());
  Vector mix = Vector::Unit(solution_->system().chain.outputs(), output_);
  mix[other.output_] = 1;
  const Vector of_sum = solution_->predict(mix, points, cache).variance;
  mix[other.output_] = -1;
  return (of_sum - solution_->predict(mix, points, cache).variance) / 4;
}

// With P the run's block of the precision and w its weights, its residuals are inverse(P) w, of
// covariance inverse(P).
Dual Component::dual(Index runs) const {
  const Index first = solution_->system().chain.starts[output_];
  const Rows& rows = *solution_->system().outputs[output_].rows;
  const Dual each = solution_->dual();
  Dual out{each.weights.middleRows(first, runs), each.precision.segment(first, runs)};
  std::vector<std::vector<Index>> sets(runs);
  bool any_slopes = false;
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.input[row] != Rows::other && rows.place[row] < runs)
      sets[rows.place[row]].push_back(first + row);
    any_slopes = any_slopes || rows.input[row] >= 0;
  }
  if (!any_slopes) return out;
  std::vector<Matrix> blocks = solution_->precision_blocks(sets);
  for (Index run = 0; run < runs; ++run) {
    // Rounding may have left nothing of the block, and then the gradient stays in.
    if (!dense::cholesky(blocks[run])) continue;
    Matrix solved =
        dense::stacked<Matrix>(Matrix::Identity(1, blocks[run].rows()),
                               each.weights(sets[run], Eigen::indexing::all).transpose());
    dense::forward_solve_rows(solved, blocks[run]);
    out.precision[run] = 1 / solved.row(0).squaredNorm();
    out.weights.row(run) =
        out.precision[run] *
        solved.row(0).lazyProduct(solved.bottomRows(out.weights.cols()).transpose());
  }
  return out;
}

Vector Component::factor_errors(Index count, Random& random) const {
  for (const LoadedPiece& share : shares_) {
    const Features& features = share.piece->features;
    if (features.is_factor)
      return features.std[0] * solution_->draw_errors(count, random).col(share.piece->first);
  }
  return Vector::Zero(count);
}

}  // namespace bayeschaos
