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

// With P a cluster's block of the precision and w its weights, its residuals are inverse(P) w, of
// covariance inverse(P).
Dual Component::dual(const std::vector<Index>& clusters) const {
  const auto runs = static_cast<Index>(clusters.size());
  const System& system = solution_->system();
  const Index first = system.chain.starts[output_];
  const Rows& rows = *system.outputs[output_].rows;
  const Dual each = solution_->dual();
  Dual out{each.weights.middleRows(first, runs), each.precision.segment(first, runs)};
  std::vector<std::vector<Index>> sets(runs);
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.input[row] != Rows::other && rows.place[row] < runs)
      sets[clusters[rows.place[row]]].push_back(first + row);
  }
  sets.erase(
      std::remove_if(sets.begin(), sets.end(), [](const auto& set) { return set.size() < 2; }),
      sets.end());
  std::vector<Matrix> blocks =
      sets.empty() ? std::vector<Matrix>() : solution_->precision_blocks(sets);
  for (std::size_t k = 0; k < sets.size(); ++k) {
    // Rounding may have left nothing of the block, and then the other rows stay in.
    if (!dense::cholesky(blocks[k])) continue;
    const Index own =
        std::lower_bound(sets[k].begin(), sets[k].end(), first + runs) - sets[k].begin();
    Matrix solved = dense::stacked<Matrix>(Matrix::Identity(own, blocks[k].rows()),
                                           each.weights(sets[k], Eigen::indexing::all).transpose());
    dense::forward_solve_rows(solved, blocks[k]);
    for (Index j = 0; j < own; ++j) {
      const Index run = sets[k][j] - first;
      out.precision[run] = 1 / solved.row(j).squaredNorm();
      out.weights.row(run) =
          out.precision[run] *
          solved.row(j).lazyProduct(solved.bottomRows(out.weights.cols()).transpose());
    }
  }
  if (const std::optional<StandIns>& stand_ins = system.stand_ins) {
    const Vector variances = out.precision.cwiseInverse();
    const Matrix residuals = Matrix(variances.asDiagonal() * out.weights).colwise() -
                             stand_ins->shifts.segment(first, runs);
    out.precision = (variances - stand_ins->variances.segment(first, runs))
                        .cwiseMax(1e-9 * variances)
                        .cwiseInverse();
    out.weights = out.precision.asDiagonal() * residuals;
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
