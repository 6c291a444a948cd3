// A kernel: one part of a latent function, under one draw of its hyperparameters.
//
// The function is a Gaussian process whose covariance is the sum of its kernels. The solver takes
// the exact covariance where there is one, and the features give means and draws as series in a
// basis.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "basis/spectrum.hpp"
#include "bayeschaos/description.hpp"
#include "rows/rows.hpp"
#include "support/bytes.hpp"

namespace bayeschaos {

/// A function as a sum of independent normal weights, each times a function of the inputs. There
/// may be no weights, and only a rest.
struct Features {
  Basis basis;
  Vector std;  ///< (weights)
  /// (basis.size, weights) If null, the weights are the coefficients.
  std::shared_ptr<const Matrix> root = nullptr;
  double mean = 0;  ///< Of every weight.
  /// The variance, over the inputs' law, of what they leave out.
  double rest = 0;

  /// (rows, weights) and (rows) The features and the variance of their rest at the rows that they
  /// were asked for, where those do not follow from the above.
  std::shared_ptr<const Matrix> at_rows = nullptr;
  Vector rest_at_rows = {};
  /// If the rest is the other terms of a spectrum in the inputs themselves, that spectrum.
  std::optional<Spectrum> unlisted = std::nullopt;
  /// If they interpolate a local kernel at the centres of their bumps, its variance.
  double local_variance = 0;
  /// Whether they are the factor on a cheaper simulator's mean.
  bool is_factor = false;

  /// From functionals of the basis to those of the weights.
  Matrix of_weights(const Matrix& design) const {
    return root ? dense::product(design, *root) : design;
  }
  /// From weights to coefficients.
  Matrix coefficients(const Matrix& weights) const {
    return root ? dense::product(*root, weights) : weights;
  }
};

/// Which features to list, of a kernel that has no end of them.
struct Listing {
  Index count;   ///< About this many at most,
  double least;  ///< with variances above this.
};

/// A kernel's exact covariance with some rows, to which it refers.
class Covariance {
 public:
  virtual ~Covariance() = default;
  /// (rows, rows) Only the lower triangle counts.
  virtual Matrix among(const Execution& execution) const = 0;
  struct Prediction {
    Matrix cross;      ///< (points, rows)
    Vector variances;  ///< (points)
  };
  /// Of the values at some points.
  virtual Prediction with(const Rows& points) const = 0;
  /// Fills in the Kernel that exported code computes it by. If it cannot, draws stand for it.
  virtual bool describe(Record& /*kernel*/) const { return false; }
};

/// Anything that a saved model holds under a tag.
class Part {
 public:
  virtual ~Part() = default;
  virtual std::string tag() const = 0;
  virtual void write(Writer& out) const = 0;
};

/// Its function has mean zero unless its features say otherwise, and is of the standardised output.
class Kernel : public Part {
 public:
  virtual std::vector<Features> features(const Rows& rows, Listing listing) const = 0;
  /// Null if the features are all of it, with their rest as white noise.
  virtual std::unique_ptr<Covariance> covariance(const Rows& /*rows*/) const { return nullptr; }
  /// Whether the later outputs of a coregional fit draw on it too.
  virtual bool shared() const { return true; }
  /// (inputs, or empty) The variance of its detail in each input that is too fine for a smooth
  /// function, as at a kink.
  virtual Vector fine_detail(Index /*inputs*/) const { return {}; }
};

}  // namespace bayeschaos
