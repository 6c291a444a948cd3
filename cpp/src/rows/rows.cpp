#include "rows/rows.hpp"

#include <utility>

#include "rows/responses.hpp"
#include "rows/summands.hpp"
#include "support/order.hpp"

namespace bayeschaos {

Rows::Rows(Inputs given, Points points)
    : inputs(std::move(given)),
      x(std::move(points)),
      t(standard_variables(inputs, x)),
      place(natural_order(x.rows())),
      input(x.rows(), value) {}

void Rows::add_slope(Index at, Index in) {
  place.push_back(at);
  input.push_back(in);
}

void Rows::add(Functional functional) {
  place.push_back(static_cast<Index>(others.size()));
  input.push_back(other);
  others.push_back(std::move(functional));
}

void Rows::append(const Rows& more) {
  for (Index row = 0; row < more.size(); ++row) {
    place.push_back(more.place[row] +
                    (more.input[row] == other ? static_cast<Index>(others.size()) : x.rows()));
    input.push_back(more.input[row]);
  }
  x = dense::stacked(x, more.x);
  t = dense::stacked(t, more.t);
  others.insert(others.end(), more.others.begin(), more.others.end());
  inherited = nullptr;
}

Index Rows::parts() const {
  Index count = size();
  for (const Functional& functional : others)
    count += static_cast<Index>(functional.parts.size()) - 1;
  return count;
}

Functional Rows::functional(Index row) const {
  if (input[row] == other) return others[place[row]];
  const Vector point = x.row(place[row]);
  if (input[row] == value) return Functional::value(point);
  const Index i = input[row];
  return (1 / inputs.law(i).standard_slope(point[i])) * Functional::derivative(point, {i});
}

Matrix Rows::design(const Basis& basis, const Execution& execution) const {
  if (values_only()) return basis.design(x, execution);
  std::vector<Index> values;
  std::vector<Index> rest;
  std::vector<Functional> functionals;
  for (Index row = 0; row < size(); ++row) {
    (input[row] == value ? values : rest).push_back(row);
    if (input[row] != value) functionals.push_back(functional(row));
  }
  Matrix out(size(), basis.size());
  out(values, Eigen::indexing::all) = basis.design(x, execution);
  out(rest, Eigen::indexing::all) = design_of(basis, functionals, execution);
  return out;
}

Matrix Rows::of(const Basis& basis, const Matrix& coefficients) const {
  return values_only() ? basis.evaluate(coefficients, x, {1})
                       : dense::product(design(basis), coefficients);
}

Vector Rows::level() const {
  return Vector::NullaryExpr(size(), [&](Index row) {
    return input[row] == other ? level_of(others[place[row]]) : input[row] == value ? 1.0 : 0.0;
  });
}

Vector Rows::roughness() const {
  return Vector::NullaryExpr(size(), [&](Index row) {
    if (input[row] == other) return bayeschaos::roughness(inputs, others[place[row]]);
    return input[row] == value ? 1.0 : remainder_frequency_variance(inputs.size());
  });
}

}  // namespace bayeschaos
