// The two forms of conditioning, for whitened coefficients u ~ N(0, I) seen as rows * u.
#pragma once

#include <memory>

#include "bayeschaos/gaussian.hpp"
#include "support/random.hpp"

namespace bayeschaos {

class Factorisation {
 public:
  explicit Factorisation(Observations data) : data_(std::move(data)) {}
  virtual ~Factorisation() = default;

  const Observations& data() const { return data_; }

  virtual Form form() const = 0;
  virtual Matrix mean() const = 0;
  virtual Matrix covariance() const = 0;
  virtual Vector variance_of(const Matrix& rows) const = 0;
  virtual Matrix draw_errors(Index count, Random& random) const = 0;
  virtual Dual dual() const = 0;
  virtual std::vector<Matrix> precision_blocks(
      const std::vector<std::vector<Index>>& sets) const = 0;
  /// (N) One less the diagonal of the covariance.
  virtual Vector explained() const = 0;
  virtual double log_determinant() const = 0;
  virtual Matrix misfit() const = 0;
  /// `all` is data() and then further rows. Null if the update would lose too many digits.
  virtual std::shared_ptr<const Factorisation> extended(const Observations& all) const = 0;

 private:
  Observations data_;
};

/// Pivots below this share of their diagonal have lost too many digits, where there is a choice.
constexpr double trusted_pivot = 1e-9;

/// If `fussy`, null when a pivot is not trusted; otherwise jitter is added as needed.
std::shared_ptr<const Factorisation> kernel_form(const Observations& data, bool fussy,
                                                 const Execution& execution);
std::shared_ptr<const Factorisation> precision_form(Observations data, const Execution& execution);

}  // namespace bayeschaos
