#include "mixing/mixing.hpp"

#include <algorithm>
#include <utility>

#include "support/order.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace bayeschaos {
namespace {

// Of a derivation, from pairs of opposite errors.
Spread sampled_spread(const Mixing& mixing, const Matrix& latent, const Matrix& std,
                      bool with_rest) {
  constexpr Index pairs = 48;
  Spread out{mixing(latent), Matrix::Zero(latent.rows(), mixing.outputs()), {}};
  Random random(0, Stream::statistics);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Matrix errors = std.cwiseProduct(random.normals(std.rows(), std.cols()));
    const double deviate = with_rest ? random.normal() : 0;
    for (const double side : {-1.0, 1.0})
      out.below += (mixing(latent + side * errors, side * deviate) - out.value).cwiseAbs2();
  }
  out.above = out.below = (out.below / (2 * pairs)).cwiseSqrt();
  return out;
}

}  // namespace

Index Mixing::mixed() const {
  auto count = static_cast<Index>(passed.size());
  for (const Field& field : fields) count += field.size();
  return count;
}

Index Mixing::block() const {
  Index width = mixed();
  for (const Field& field : fields) width = std::max(width, field.shapes.rows());
  return std::max<Index>(100'000 / width, 16);
}

Matrix Mixing::operator()(const Matrix& latent, double deviate) const {
  Matrix out(latent.rows(), outputs());
  parallel_ranges(latent.rows(), block(), {1}, [&](Index first, Index count) {
    const auto own = latent.middleRows(first, count);
    Matrix values(count, mixed());
    values(Eigen::indexing::all, passed) = own(Eigen::indexing::all, passed_from);
    for (const Field& field : fields)
      values(Eigen::indexing::all, field.outputs) =
          field(own.middleCols(field.first, field.latents()), deviate);
    if (derivation) values = derivation(values);
    out.middleRows(first, count) = values;
  });
  return out;
}

Spread Mixing::spread(const Matrix& latent, const Matrix& std, bool with_rest) const {
  if (derivation) return sampled_spread(*this, latent, std, with_rest);
  const auto all = Eigen::indexing::all;
  Spread out{Matrix(latent.rows(), mixed()), Matrix(latent.rows(), mixed()),
             Matrix(latent.rows(), mixed())};
  out.value(all, passed) = latent(all, passed_from);
  out.below(all, passed) = out.above(all, passed) = std(all, passed_from);
  for (const Field& field : fields) {
    const Eigen::RowVectorXd rest = (with_rest ? 1.0 : 0.0) * field.rest.cwiseAbs2();
    parallel_ranges(latent.rows(), block(), {1}, [&](Index first, Index count) {
      const auto rows = Eigen::seqN(first, count);
      const auto columns = Eigen::seqN(field.first, field.latents());
      const Spread own = field.spread(latent(rows, columns), std(rows, columns));
      out.value(rows, field.outputs) = own.value;
      out.below(rows, field.outputs) = (own.below.cwiseAbs2().rowwise() + rest).cwiseSqrt();
      out.above(rows, field.outputs) = (own.above.cwiseAbs2().rowwise() + rest).cwiseSqrt();
    });
  }
  return out;
}

Mixing Mixing::only(const std::vector<Index>& wanted) const {
  const auto count = static_cast<Index>(wanted.size());
  if (derivation)
    return then([wanted](const Matrix& y) -> Matrix { return y(Eigen::indexing::all, wanted); },
                count);
  std::vector<Index> renumbered(mixed(), -1);
  for (Index k = 0; k < count; ++k) renumbered[wanted[k]] = k;
  Mixing part;
  for (std::size_t k = 0; k < passed.size(); ++k) {
    if (renumbered[passed[k]] < 0) continue;
    part.passed.push_back(renumbered[passed[k]]);
    part.passed_from.push_back(passed_from[k]);
  }
  for (const Field& field : fields) {
    std::vector<Index> places;
    for (Index k = 0; k < field.size(); ++k) {
      if (renumbered[field.outputs[k]] >= 0) places.push_back(k);
    }
    if (places.empty()) continue;
    for (Index& output : part.fields.emplace_back(field.only(places)).outputs)
      output = renumbered[output];
  }
  return part;
}

Mixing Mixing::then(const std::function<Matrix(const Matrix&)>& function, Index count) const {
  Mixing longer{passed, passed_from, fields, function, count, curved};
  if (derivation)
    longer.derivation = [function, before = derivation](const Matrix& y) {
      return function(before(y));
    };
  return longer;
}

bool Mixing::pass_others(Index outputs) {
  std::vector<int> counts(outputs);
  for (const Field& field : fields) {
    for (const Index output : field.outputs) ++counts[output];
  }
  for (Index output = 0; output < outputs; ++output) {
    if (counts[output] == 0) passed.push_back(output);
  }
  auto next = static_cast<Index>(passed.size());
  passed_from = natural_order(next);
  for (Field& field : fields) field.first = std::exchange(next, next + field.latents());
  return mixed() == outputs;
}

bool Mixing::uses(Index latent) const {
  const auto has_it = [latent](const Field& field) {
    return latent >= field.first && latent < field.first + field.latents();
  };
  return std::any_of(fields.begin(), fields.end(), has_it) ||
         std::find(passed_from.begin(), passed_from.end(), latent) != passed_from.end();
}

}  // namespace bayeschaos
