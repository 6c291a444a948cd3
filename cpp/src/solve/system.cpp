#include "solve/system.hpp"

namespace bayeschaos {
namespace {

std::vector<const Rows*> rows_of(const std::vector<Given>& outputs) {
  std::vector<const Rows*> rows;
  rows.reserve(outputs.size());
  for (const Given& output : outputs) rows.push_back(output.rows.get());
  return rows;
}

}  // namespace

Given::Given(Parts draw, const std::shared_ptr<const Data>& data, const Seen& seen)
    : parts(std::move(draw)),
      rows(data, &data->rows),
      values(seen.values),
      errors(seen.known_variance),
      censored(data->censored) {
  for (const auto& noise : parts.noises) noise->add(*data, seen, errors);
}

Matrix Piece::design(const Execution& execution) const {
  if (features.at_rows) {
    Matrix out = dense::fresh(rows->size(), size());
    for (Index j = 0; j < out.cols(); ++j)
      out.col(j) = features.std[j] * by_row.cwiseProduct(features.at_rows->col(j));
    return out;
  }
  Matrix out = rows->design(features.basis, execution);
  if (features.root) out = features.of_weights(out);
  const bool loaded = (by_row.array() != 1).any();
  for (Index j = 0; j < out.cols(); ++j) {
    if (loaded || features.std[j] != 1) out.col(j).array() *= features.std[j] * by_row.array();
  }
  return out;
}

Matrix Piece::transposed_times(const Matrix& columns) const {
  const Matrix loaded =
      (by_row.asDiagonal() * columns.middleRows(first_row, rows->size())).transpose();
  const Matrix sums =
      features.at_rows ? dense::product(loaded, *features.at_rows)
                       : features.of_weights(dense::product(loaded, rows->design(features.basis)));
  return features.std.asDiagonal() * sums.transpose();
}

Matrix Piece::at(const Rows& points, FeatureCache& cache) const {
  const auto compute = [&] { return features.of_weights(points.design(features.basis)); };
  if (!features.at_rows) return compute();
  Matrix& kept = cache[{&features.basis.terms(), features.root.get()}];
  if (kept.size() == 0) kept = compute();
  return kept;
}

System::System(std::vector<Given> given)
    : outputs(std::move(given)), chain(rows_of(outputs)), residuals(0, outputs[0].values.cols()) {
  std::vector<Vector> loadings;
  for (const Given& output : outputs) {
    loadings.push_back(output.parts.loadings);
    residuals = dense::stacked<Matrix>(residuals, output.errors.gain.asDiagonal() * output.values);
    variances = dense::stacked(variances, output.errors.variance);
  }
  for (Index q = 0; q < chain.outputs(); ++q) {
    const Rows& rows = *outputs[q].rows;
    const Reach own{&rows, chain.starts[q], Vector::Ones(rows.size()),
                    Vector::Unit(chain.outputs(), q)};
    const Vector shared = chain.loadings_on(q, loadings);
    for (const auto& kernel : outputs[q].parts.kernels) {
      const Reach reach = kernel->shared() ? Reach{&chain.onwards[q], chain.starts[q],
                                                   chain.by_row(q, shared), shared}
                                           : own;
      if (std::unique_ptr<Covariance> covariance = kernel->covariance(*reach.rows)) {
        exact.push_back({reach, kernel.get(), std::move(covariance)});
        continue;
      }
      for (Features& features : kernel->features(*reach.rows, {IndexSet::max_size, 0}))
        add(reach, std::move(features), false);
    }
    // Errors that rows have in common are weights too, of no function.
    const Matrix& common = outputs[q].errors.common;
    if (common.cols() == 0) continue;
    Features errors{{rows.inputs, IndexSet(rows.inputs.size())}, Vector::Ones(common.cols())};
    errors.at_rows = std::make_shared<const Matrix>(common);
    add({own.rows, own.first_row, own.by_row, 0 * own.by_output}, std::move(errors), false);
  }
}

void System::add(const Reach& reach, Features features, bool covered) {
  const Index size = reach.rows->size();
  if (features.mean != 0) {
    const Matrix design = features.at_rows
                              ? *features.at_rows
                              : features.of_weights(reach.rows->design(features.basis));
    residuals.middleRows(reach.first_row, size).colwise() -=
        features.mean * reach.by_row.cwiseProduct(design.rowwise().sum());
  }
  if (!covered && features.rest > 0) {
    const Vector rest = features.rest_at_rows.size() > 0
                            ? features.rest_at_rows
                            : Vector(features.rest * reach.rows->roughness());
    variances.segment(reach.first_row, size) += reach.by_row.cwiseAbs2().cwiseProduct(rest);
  }
  pieces.push_back({reach, std::move(features), weights, covered});
  weights += pieces.back().size();
}

void System::list(Listing listing, bool covered) {
  for (const Exact& part : exact) {
    for (Features& features : part.kernel->features(*part.rows, listing))
      add(part, std::move(features), covered);
  }
  if (!covered) exact.clear();
}

Matrix System::design(const Execution& execution) const {
  // The first piece is often nearly all of it, and is then not copied.
  const bool leads =
      !pieces.empty() && 2 * pieces[0].size() > weights && pieces[0].rows->size() == chain.size();
  Matrix out = leads ? pieces[0].design(execution) : dense::fresh(chain.size(), weights);
  out.conservativeResize(Eigen::NoChange, weights);
  for (const Piece& piece : pieces) {
    if (piece.size() == 0 || (leads && piece.first == 0)) continue;
    auto block = out.middleCols(piece.first, piece.size());
    if (piece.rows->size() < out.rows()) block.setZero();
    block.middleRows(piece.first_row, piece.rows->size()) = piece.design(execution);
  }
  return out;
}

Matrix System::covariance(const Matrix& finite, const Execution& execution) const {
  Matrix sum = variances.asDiagonal();
  dense::add_gram(sum, 1, finite, execution);
  for (const Exact& part : exact) {
    const Matrix own = part.covariance->among(execution);
    for (Index j = 0, size = own.rows(); j < size; ++j)
      sum.col(part.first_row + j).segment(part.first_row + j, size - j) +=
          part.by_row[j] * part.by_row.tail(size - j).cwiseProduct(own.col(j).tail(size - j));
  }
  return sum;
}

// A second column is the same output on a scale that is nearly the same.
void System::censor(const Execution& execution) {
  Censored all;
  for (Index q = 0; q < chain.outputs(); ++q) all.append(outputs[q].censored, chain.starts[q]);
  if (all.rows.empty()) return;
  Matrix sum = covariance(design(execution), execution);
  for (double jitter = 1e-14; !(stand_ins = stand_ins_for(all, sum, residuals.col(0)));
       jitter *= 10) {
    if (jitter > 1e-3) throw NumericalError("the runs at a bound cannot be allowed for");
    sum.diagonal() *= 1 + jitter;
  }
  residuals.colwise() += stand_ins->shifts;
  variances += stand_ins->variances;
}

System::Prior System::at(const Vector& mix, const Rows& points, FeatureCache& cache) const {
  Index count = 0;
  for (const Piece& piece : pieces) count += piece.covered ? 0 : piece.size();
  Prior prior{Matrix::Zero(points.size(), count), Vector::Zero(points.size())};
  for (const Piece& piece : pieces) {
    const double loading = piece.by_output.dot(mix);
    if (piece.covered || loading == 0) continue;
    prior.rest += loading * loading * piece.features.rest;
    if (piece.size() == 0) continue;
    const Matrix values = piece.at(points, cache);
    if (piece.features.mean != 0)
      prior.mean += loading * piece.features.mean * values.rowwise().sum();
    prior.design.middleCols(piece.first, piece.size()) =
        values * (loading * piece.features.std).asDiagonal();
  }
  return prior;
}

}  // namespace bayeschaos
