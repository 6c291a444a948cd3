#include "laws/pieces.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "laws/shape.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double epsilon = std::numeric_limits<double>::epsilon();
// A light tail is followed almost to underflow, since polynomials of high degree live out there.
// A heavy one is followed to a normal score of 21.
constexpr double light_depth = 650;
constexpr double heavy_depth = 230;

const Recurrence& legendre() {
  static const Recurrence recurrence = Recurrence::legendre(piece_nodes);
  return recurrence;
}

struct Piece {
  double from;
  double to;
  Vector values;
  double parent_error = infinity;
  double top = 0;           // The largest value seen.
  double error = infinity;  // Of the polynomial through the values.

  bool improved() const {
    return error < 0.7 * parent_error || error < 1e-13 || parent_error == infinity;
  }
};

class Tabulator {
 public:
  Tabulator(const Density& density, const std::string& name) : density_(density), name_(name) {
    const auto [lowest, highest] = density.support;
    for (const double x : density.landmarks) {
      if (x > lowest && x < highest) breaks_.push_back(x);
    }
    std::sort(breaks_.begin(), breaks_.end());
    breaks_.erase(std::unique(breaks_.begin(), breaks_.end()), breaks_.end());
    require(breaks_.size() > 1, name, ": it needs two or more landmarks inside its support");
    spread_ = breaks_[breaks_.size() * 3 / 4] - breaks_[(breaks_.size() - 1) / 4];
    // Of the largest probability between landmarks: unlike the peak, that is finite.
    const Eigen::Map<const Vector> marks(breaks_.data(), static_cast<Index>(breaks_.size()));
    const Vector gaps = marks.tail(marks.size() - 1) - marks.head(marks.size() - 1);
    level_ = (evaluate(marks.head(gaps.size()) + gaps / 2).array() + gaps.array().log()).maxCoeff();
    require(std::isfinite(level_), name, ": its density is zero between its landmarks");
    std::vector<double> left =
        std::isfinite(lowest) ? std::vector{lowest} : follow_tail(breaks_.front(), -1);
    const std::vector<double> right =
        std::isfinite(highest) ? std::vector{highest} : follow_tail(breaks_.back(), 1);
    breaks_.insert(breaks_.begin(), left.rbegin(), left.rend());
    breaks_.insert(breaks_.end(), right.begin(), right.end());
  }

  LawDefinition run() const {
    std::vector<Piece> done;
    std::vector<Piece> open;
    for (std::size_t k = 1; k < breaks_.size(); ++k)
      open.push_back({breaks_[k - 1], breaks_[k], {}});
    while (!open.empty()) {
      require(static_cast<Index>(done.size() + open.size()) <= max_pieces, name_,
              ": its density is too rough to tabulate; pass samples of it as an empirical law");
      fill(open);
      std::vector<Piece> halves;
      for (std::size_t k = 0; k < open.size(); ++k) {
        Piece& piece = open[k];
        // Halving isolates a jump in one half. If neither gains, the density itself is noisy.
        const bool noisy = !piece.improved() && !open[std::min(k ^ 1U, open.size() - 1)].improved();
        const double middle = piece.from + (piece.to - piece.from) / 2;
        if (settle(piece, noisy)) {
          done.push_back(piece);
        } else {
          const double error = std::min(piece.error, 1e300);
          halves.insert(halves.end(),
                        {{piece.from, middle, {}, error}, {middle, piece.to, {}, error}});
        }
      }
      open = std::move(halves);
    }
    return assemble(std::move(done));
  }

 private:
  Vector evaluate(const Vector& x) const {
    const Vector values = density_.log_density(x);
    require(values.size() == x.size(), name_, ": its density must give one value a point");
    // Libraries answer NaN, or overflow, far out in a tail and at a singular end.
    return (values.array() < infinity).select(values, -infinity);
  }

  // Breaks at doubling distances, as far as the tail matters. Under an exponential tail the log
  // density falls twice as far at each; a tail that falls much slower is heavy.
  std::vector<double> follow_tail(double start, double direction) {
    const Vector distances =
        spread_ *
        Eigen::ArrayXd::LinSpaced(900, 0, 899).unaryExpr([](double k) { return std::exp2(k); });
    std::vector<double> ends;
    std::vector<double> falls;
    for (const double distance : distances) {
      const double x = start + direction * distance;
      if (!std::isfinite(x)) break;
      ends.push_back(x);
      const double fall = level_ - std::log(distance) - evaluate(Vector::Constant(1, x))[0];
      if (std::isfinite(fall)) falls.push_back(fall);
      const std::size_t count = falls.size();
      const bool slow = count > 3 && falls[count - 1] - falls[count - 2] <
                                         1.8 * (falls[count - 2] - falls[count - 3]);
      if (fall < (slow ? heavy_depth : light_depth)) continue;
      heavy_ = heavy_ || slow;
      return ends;
    }
    heavy_ = true;
    return ends;
  }

  // Two more points, just inside the ends, catch a jump that lies beyond the outermost nodes.
  void fill(std::vector<Piece>& pieces) const {
    const Vector shares = dense::stacked<Vector>(piece_rule().nodes, Vector{{1e-12, 1 - 1e-12}});
    Matrix x(shares.size(), static_cast<Index>(pieces.size()));
    for (Index k = 0; k < x.cols(); ++k)
      x.col(k) = pieces[k].from + (pieces[k].to - pieces[k].from) * shares.array();
    const Matrix values = evaluate(x.reshaped()).reshaped(x.rows(), x.cols());
    for (Index k = 0; k < x.cols(); ++k) {
      Piece& piece = pieces[k];
      piece.values = values.col(k).head(piece_nodes);
      piece.top = values.col(k).maxCoeff();
      if (!values.col(k).allFinite()) continue;
      const Vector coefficients = piece_coefficients(piece.values);
      piece.error = coefficients.tail(3).cwiseAbs().maxCoeff();
      for (Index end = piece_nodes; end < shares.size(); ++end) {
        piece.error = std::max(
            piece.error,
            std::abs(piece_value(coefficients.data(), shares[end]) - values(end, k)) / 100);
      }
    }
  }

  // Makes the piece's values final, unless it must be halved.
  bool settle(Piece& piece, bool noisy) const {
    const double width = piece.to - piece.from;
    const double size = std::max(std::abs(piece.from), std::abs(piece.to));
    const double depth = level_ - piece.top - std::log(width);
    if (depth > light_depth) {
      piece.values.setConstant(-infinity);
      return true;
    }
    const double variation = piece.values.maxCoeff() - piece.values.minCoeff();
    const double rounding =
        4 * epsilon * (piece.values.cwiseAbs().maxCoeff() + variation * size / width);
    const double allowed = noisy ? std::min(1e-2, 1e-7 * std::exp(depth)) : 1e-13;
    if (variation < 200 && piece.error < allowed + rounding) return true;
    const bool at_bound =
        piece.from == density_.support.lowest || piece.to == density_.support.highest;
    const bool tiny = width < std::min((at_bound ? 1e-9 : 1e-13) * size, 1e-4 * spread_) ||
                      width < 64 * epsilon * size || width < 1e-290;
    const bool slight =
        (depth > 37 && width < 1e-9 * spread_) || depth > light_depth - 30 || (noisy && depth > 20);
    if (tiny || slight) flatten(piece, at_bound);
    return tiny || slight;
  }

  // Gives a piece that cannot be resolved a constant density, with the right probability.
  void flatten(Piece& piece, bool at_bound) const {
    const double top = piece.values.maxCoeff();
    double value =
        top + std::log(piece_rule().weights.dot((piece.values.array() - top).exp().matrix()));
    if (at_bound) {
      // The density goes as a power of the distance from the bound.
      const bool left = piece.from == density_.support.lowest;
      const double bound = left ? piece.from : piece.to;
      const double edge = left ? piece.to : piece.from;
      const Vector x{{edge, bound + 2 * (edge - bound)}};
      const Vector logs = evaluate(x);
      const double power = (logs[1] - logs[0]) / std::log((x[1] - bound) / (x[0] - bound));
      if (std::isfinite(power) && power > -1) value = logs[0] - std::log1p(power);
    }
    piece.values.setConstant(std::isnan(value) ? -infinity : value);
  }

  LawDefinition assemble(std::vector<Piece> pieces) const {
    std::sort(pieces.begin(), pieces.end(),
              [](const Piece& a, const Piece& b) { return a.from < b.from; });
    const auto holds_any = [](const Piece& piece) { return std::isfinite(piece.values[0]); };
    pieces.erase(std::find_if(pieces.rbegin(), pieces.rend(), holds_any).base(), pieces.end());
    pieces.erase(pieces.begin(), std::find_if(pieces.begin(), pieces.end(), holds_any));
    require(!pieces.empty(), name_, ": its density is zero everywhere");
    const auto count = static_cast<Index>(pieces.size());
    LawDefinition definition{
        heavy_ ? LawDefinition::Kind::heavy_density : LawDefinition::Kind::density,
        Vector(count + 3), Vector(count * piece_nodes), name_};
    definition.points.head(2) << density_.support.lowest, pieces[0].from;
    for (Index k = 0; k < count; ++k) {
      definition.points[k + 2] = pieces[k].to;
      definition.values.segment(k * piece_nodes, piece_nodes) = pieces[k].values.array() - level_;
    }
    definition.points[count + 2] = density_.support.highest;
    return definition;
  }

  const Density& density_;
  const std::string& name_;
  std::vector<double> breaks_;
  double spread_;
  double level_;
  bool heavy_ = false;
};

}  // namespace

const Rule& piece_rule() {
  static const Rule rule = [] {
    const Rule standard = legendre().gauss();
    return Rule{(standard.nodes.array() / uniform_bound + 1) / 2, standard.weights};
  }();
  return rule;
}

Matrix piece_coefficients(const Matrix& values) {
  static const Matrix analysis =
      legendre().table(legendre().gauss().nodes).leftCols(piece_nodes).transpose() *
      piece_rule().weights.asDiagonal();
  // Relative to one value, so that a large constant does not leak rounding into the rest.
  Matrix coefficients = dense::product(analysis, Matrix(values.rowwise() - values.row(0)));
  coefficients.row(0) += values.row(0);
  return coefficients;
}

double piece_value(const double* coefficients, double share) {
  static const Vector inverse_b = legendre().b.cwiseInverse();
  const Vector& b = legendre().b;
  const double t = uniform_bound * (2 * share - 1);
  double before = 0;
  double current = 1;
  double sum = 0;
  for (Index n = 0; n + 1 < piece_nodes; ++n) {
    const double next = (t * current - before) * inverse_b[n];
    before = b[n] * current;
    current = next;
    sum += coefficients[n + 1] * next;
  }
  return coefficients[0] + sum;
}

LawDefinition tabulate_density(const Density& density, const std::string& description) {
  return Tabulator(density, description).run();
}

}  // namespace bayeschaos
