// One draw of the model of a group of outputs:
//
//   output = inverse warp(offset + unit * sum of kernels);   seen = rows of the output + noise.
#pragma once

#include <memory>
#include <vector>

#include "parts/noise_part.hpp"
#include "transforms/output_scale.hpp"

namespace bayeschaos {

struct Parts {
  std::vector<std::shared_ptr<const Kernel>> kernels;
  std::vector<std::shared_ptr<const NoisePart>> noises;
  /// If the warp is sampled, this draw's scale. Otherwise it has the group's.
  std::optional<OutputScale> scale;
  /// On the shared kernels of each output that comes before it in a coregional fit.
  Vector loadings;
  /// If true, all its variances are in units of an overall one that is integrated out.
  bool relative = false;

  /// Null unless it has such a noise.
  template <class Kind>
  const Kind* noise() const {
    for (const auto& part : noises) {
      if (const auto* found = dynamic_cast<const Kind*>(part.get())) return found;
    }
    return nullptr;
  }
};

/// An overall variance that is integrated out has an inverse-gamma prior, worth one run of variance
/// 1. These are its degrees of freedom after so many rows: centring them has used one, and with
/// fewer than three a prediction would have no variance.
inline double scale_freedom(double rows) { return std::max(rows, 3.0); }

}  // namespace bayeschaos
