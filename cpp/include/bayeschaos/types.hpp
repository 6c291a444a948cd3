// The array types and errors that every other header uses.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

namespace bayeschaos {

using Index = Eigen::Index;
using Seed = std::uint64_t;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
/// One run or point a row, one input a column, in physical units.
using Points = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using PointsRef = Eigen::Ref<const Points>;

/// The values that a quantity can take.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  /// At either end.
  bool bounded() const { return lowest > Range().lowest || highest < Range().highest; }
  bool holds(double value) const { return value >= lowest && value <= highest; }
};

inline constexpr Range not_negative{0, std::numeric_limits<double>::infinity()};

/// A bad value in one row. The parts are kept so that a file reader can name its own line instead.
class RowError : public std::invalid_argument {
 public:
  RowError(Index row, const std::string& cause)
      : std::invalid_argument("row " + std::to_string(row) + ": " + cause),
        row_(row),
        cause_(cause) {}
  Index row() const { return row_; }
  const std::string& cause() const { return cause_; }

 private:
  Index row_;
  std::string cause_;
};

/// The arguments were valid, but the arithmetic broke down.
class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bayeschaos
