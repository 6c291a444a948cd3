// A log density as a piecewise polynomial.
#pragma once

#include "bayeschaos/law.hpp"

namespace bayeschaos {

constexpr Index piece_nodes = 16;
constexpr Index max_pieces = 20'000;

/// The Gauss-Legendre rule of piece_nodes nodes on [0, 1].
const Rule& piece_rule();

/// (piece_nodes, pieces) Legendre coefficients, from values at the nodes.
Matrix piece_coefficients(const Matrix& values);

/// The polynomial with one piece's coefficients, a share of the way along the piece.
double piece_value(const double* coefficients, double share);

/// Finds how far the tails reach and how heavy they are, and halves pieces until each is resolved.
LawDefinition tabulate_density(const Density& density, const std::string& description);

}  // namespace bayeschaos
