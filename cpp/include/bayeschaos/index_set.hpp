// Sets of multi-indices: which products of one-input polynomials a basis holds.
//
// Only non-zero degrees are stored, so the size does not grow with the number of inputs. The
// constant term is always the first.
#pragma once

#include <vector>

#include "bayeschaos/inputs.hpp"

namespace bayeschaos {

/// The polynomial of one input, of degree 1 or more.
struct Factor {
  int input;
  int degree;

  bool operator==(const Factor& other) const {
    return input == other.input && degree == other.degree;
  }
  bool operator<(const Factor& other) const {
    return input != other.input ? input < other.input : degree < other.degree;
  }
};

/// A view of one term's factors, by rising input.
struct Term {
  const Factor* first;
  const Factor* last;

  Term(const Factor* first, const Factor* last) : first(first), last(last) {}
  Term(const std::vector<Factor>& factors)  // NOLINT(google-explicit-constructor)
      : Term(factors.data(), factors.data() + factors.size()) {}

  const Factor* begin() const { return first; }
  const Factor* end() const { return last; }
  /// How many inputs take part.
  Index order() const { return last - first; }
  bool operator==(const Term& other) const;
  bool operator<(const Term& other) const;
};

class IndexSet {
 public:
  static constexpr Index max_size = 50'000;
  static constexpr int max_degree = 100;

  /// The constant alone.
  explicit IndexSet(Index inputs);

  /// These four throw std::invalid_argument, before long work, past max_size or max_degree.
  /// Terms come by rising total degree, and within one degree earlier inputs come first.
  static IndexSet total_degree(Index inputs, int degree);
  static IndexSet tensor(const std::vector<int>& degrees);
  /// The multi-indices whose q-norm is at most `degree`, for 0 < q <= 1.
  static IndexSet hyperbolic(Index inputs, int degree, double q);
  /// The constant and the `count` - 1 other terms of largest prior variance, falling. A term's
  /// variance is the product of variances[i][n - 1] over its factors of input i and degree n.
  static IndexSet ranked(const std::vector<Vector>& variances, Index count);
  /// From (terms, inputs) degrees. The first row must be zero, and no row may repeat.
  static IndexSet from_degrees(const Eigen::MatrixXi& degrees);

  /// Without the terms of a degree that an input's law does not have.
  IndexSet within(const Inputs& inputs) const;

  /// The caller keeps terms distinct.
  void push_back(Term term);
  /// Throws std::invalid_argument if two are the same.
  void check_distinct() const;

  Index inputs() const { return inputs_; }
  Index size() const { return static_cast<Index>(starts_.size()) - 1; }
  Term operator[](Index term) const {
    return {factors_.data() + starts_[term], factors_.data() + starts_[term + 1]};
  }
  /// (size, inputs)
  Eigen::MatrixXi degrees() const;
  /// (inputs) The highest degree of each input.
  std::vector<int> top_degrees() const;

 private:
  Index inputs_;
  std::vector<Factor> factors_;
  std::vector<Index> starts_{0, 0};
};

}  // namespace bayeschaos
