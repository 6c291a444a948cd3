#include "laws/cells.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "laws/pieces.hpp"
#include "support/message.hpp"

namespace bayeschaos {

Cells::Cells(const LawDefinition& definition) {
  const std::string& name = definition.description;
  const Index pieces = definition.points.size() - 3;
  require(pieces > 0 && pieces <= max_pieces && definition.values.size() == pieces * piece_nodes,
          name, ": its table has the wrong size");
  breaks_ = definition.points.segment(1, pieces + 1);
  const double width = breaks_[pieces] - breaks_[0];
  require(
      std::isfinite(width) && (breaks_.tail(pieces).array() > breaks_.head(pieces).array()).all() &&
          definition.points[0] <= breaks_[0] && definition.points[pieces + 2] >= breaks_[pieces],
      name, ": its pieces are out of order");
  const Matrix values = definition.values.reshaped(piece_nodes, pieces);
  coefficients_ = piece_coefficients(values);
  // Polynomials oscillate fastest near the ends, as this grid's spacing does.
  const Vector grid = breaks_[0] + width * Eigen::ArrayXd::LinSpaced(257, 0, pi / 2).sin().square();
  for (Index piece = 0; piece < pieces; ++piece) {
    if (values(0, piece) == -std::numeric_limits<double>::infinity()) continue;
    require(values.col(piece).allFinite() &&
                values.col(piece).maxCoeff() - values.col(piece).minCoeff() <= 200,
            name, ": its log density is not resolved");
    cut(piece, values.col(piece), grid);
  }
  double total = 0;
  for (Cell& cell : cells_) total += cell.mass = rule(cell, cell.from, cell.to).weights.sum();
  require(std::isnormal(total), name, ": its density does not have a finite integral");
  coefficients_.row(0).array() -= std::log(total);
  for (Cell& cell : cells_) cell.mass /= total;
  for (std::size_t k = 1; k < cells_.size(); ++k) {
    cells_[k].below = cells_[k - 1].below + cells_[k - 1].mass;
    const std::size_t j = cells_.size() - k;
    cells_[j - 1].above = cells_[j].above + cells_[j].mass;
  }
}

void Cells::cut(Index piece, const Vector& values, const Vector& grid) {
  const double from = breaks_[piece];
  const double to = breaks_[piece + 1];
  const double parts = std::floor((values.maxCoeff() - values.minCoeff()) / 2) + 1;
  std::vector<double> ends{from, to};
  for (int k = 1; k < parts; ++k) ends.push_back(from + (to - from) * k / parts);
  std::copy_if(grid.begin(), grid.end(), std::back_inserter(ends),
               [&](double x) { return x > from && x < to; });
  std::sort(ends.begin(), ends.end());
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  for (std::size_t k = 1; k < ends.size(); ++k) cells_.push_back({ends[k - 1], ends[k], piece});
}

const Cells::Cell& Cells::cell_at(double x) const {
  return *std::partition_point(cells_.begin(), cells_.end() - 1,
                               [&](const Cell& cell) { return cell.to < x; });
}

double Cells::log_density(const Cell& cell, double x) const {
  const double from = breaks_[cell.piece];
  return piece_value(coefficients_.col(cell.piece).data(),
                     (x - from) / (breaks_[cell.piece + 1] - from));
}

double Cells::log_density(double x) const {
  const Cell& cell = cell_at(x);
  return x >= cell.from && x <= cell.to ? log_density(cell, x)
                                        : -std::numeric_limits<double>::infinity();
}

Rule Cells::rule(const Cell& cell, double from, double to) const {
  Rule part{from + (to - from) * piece_rule().nodes.array(), (to - from) * piece_rule().weights};
  for (Index k = 0; k < piece_nodes; ++k)
    part.weights[k] *= std::exp(log_density(cell, part.nodes[k]));
  return part;
}

// The smaller tail is integrated, and the larger follows from it. Nothing is allocated, because a
// heavy-tailed input is standardised through here.
Tails Cells::tails(double x) const {
  const Cell& cell = cell_at(x);
  const bool lower = cell.below <= cell.above;
  const double end = lower ? cell.from : cell.to;
  const double span = std::clamp(x, cell.from, cell.to) - end;
  double mean = 0;
  for (Index k = 0; k < piece_nodes; ++k) {
    mean +=
        piece_rule().weights[k] * std::exp(log_density(cell, end + span * piece_rule().nodes[k]));
  }
  const double tail = (lower ? cell.below : cell.above) + std::abs(span) * mean;
  return lower ? Tails{tail, 1 - tail} : Tails{1 - tail, tail};
}

// Newton's method, kept inside the cell that holds the answer.
double Cells::quantile(Tails wanted) const {
  const bool lower = wanted.below <= wanted.above;
  const Cell& cell = *std::partition_point(cells_.begin(), cells_.end() - 1, [&](const Cell& c) {
    return lower ? c.below + c.mass < wanted.below : c.above > wanted.above;
  });
  const double share =
      lower ? (wanted.below - cell.below) / cell.mass : 1 - (wanted.above - cell.above) / cell.mass;
  const double width = cell.to - cell.from;
  double x = cell.from + width * (share > 0 ? std::min(share, 1.0) : 0);
  for (int step = 0; step < 30; ++step) {
    const Tails here = tails(x);
    const double move = (lower ? wanted.below - here.below : here.above - wanted.above) /
                        std::exp(log_density(cell, x));
    if (!std::isfinite(move)) break;
    x = std::clamp(x + move, cell.from, cell.to);
    if (std::abs(move) < 1e-8 * width) break;
  }
  return x;
}

Rule Cells::atoms() const {
  const auto count = static_cast<Index>(cells_.size());
  Rule all{Vector(count * piece_nodes), Vector(count * piece_nodes)};
  for (Index k = 0; k < count; ++k) {
    const Rule part = rule(cells_[k], cells_[k].from, cells_[k].to);
    all.nodes.segment(k * piece_nodes, piece_nodes) = part.nodes;
    all.weights.segment(k * piece_nodes, piece_nodes) = part.weights;
  }
  return all;
}

}  // namespace bayeschaos
