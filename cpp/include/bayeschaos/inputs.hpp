// The named, independent inputs of a simulator.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bayeschaos/law.hpp"

namespace bayeschaos {

class Inputs {
 public:
  static constexpr Index max_size = 500;

  /// Throws std::invalid_argument if there are no inputs, too many, or two of one name.
  explicit Inputs(std::vector<std::pair<std::string, Law>> laws);

  Index size() const { return static_cast<Index>(laws_->size()); }
  const std::string& name(Index input) const { return (*laws_)[input].first; }
  const Law& law(Index input) const { return (*laws_)[input].second; }

  /// (count, size) A Latin hypercube, rearranged to fill the space evenly.
  Points sample(Index count, Seed seed = 0) const;

  /// Throws std::invalid_argument unless x has a column for each input.
  void check_shape(const PointsRef& x) const;
  /// Throws RowError unless the law of `input` admits `value`.
  void check_value(Index row, Index input, double value) const {
    if (!law(input).admits(value)) refuse(row, input, value);
  }

 private:
  [[noreturn]] void refuse(Index row, Index input, double value) const;

  std::shared_ptr<const std::vector<std::pair<std::string, Law>>> laws_;
};

}  // namespace bayeschaos
