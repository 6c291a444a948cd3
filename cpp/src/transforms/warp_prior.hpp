// Warps of the outputs, and the prior of their parameters. The outputs of a group share those.
#pragma once

#include <vector>

#include "parts/hyperprior.hpp"

namespace bayeschaos {

/// What a warp needs to know of one output's runs.
struct Extent {
  explicit Extent(const Vector& y);

  double lowest;
  double highest;
  /// A quarter of the runs lie between each of these and the end beside it.
  double lower_quartile;
  double upper_quartile;
  /// The end of its shorter tail: -1 for the lower, and 1 for the upper; 0 if runs pile up there.
  double short_end;
  double size;  ///< The median distance of the runs from 0.
                /// From each end to the third run from it.
  double lower_step;
  double upper_step;
};

/// The first coordinate picks the warp from its family. The second says how far beyond the runs it
/// goes on before it is straight, which they cannot show. A third is for the upper end of
/// one that levels off at both.
struct WarpFamily {
  enum class Kind : std::uint8_t {
    power,      ///< Of an output of one sign: Box and Cox's.
    logarithm,  ///< Of its distance from a point beyond its shorter tail.
    decades,    ///< Logarithmic on both sides of 0.
    levelling,  ///< Between a level below the runs and one above them.
  };

  bool suits(const Extent& extent) const;
  /// One for each extent; the identity where it does not suit.
  std::vector<Warp> at(const std::vector<Extent>& extents, const Vector& z) const;

  Kind kind;
  /// The normal prior of the power; or else of the logarithm of a distance, over one that the runs
  /// show: to that point, to the end of the straight middle, or to a level.
  double mean;
  double std;
  /// Whether its steep ends may turn straight among the runs, where a third coordinate says.
  bool knee = false;
};

/// Those that suit most of these outputs. They lean towards the warp of a cheaper simulator.
std::vector<WarpFamily> warp_families(const std::vector<Extent>& extents, const Warp& cheaper);

class WarpPrior final : public Hyperprior {
 public:
  /// `runs` is (runs, outputs), and sets the offsets and the units. `learned` is for the outputs,
  /// and in the units, that are learned from.
  WarpPrior(WarpFamily family, std::vector<Extent> extents, Matrix runs,
            std::vector<Extent> learned);

  Index size() const override {
    return family_.kind == WarpFamily::Kind::levelling || family_.knee ? 3 : 2;
  }
  Vector carry_over(const Hyperprior& /*other*/, const Vector& z) const override {
    Vector carried = Vector::Zero(size());
    carried.head(std::min(size(), z.size())) = z.head(std::min(size(), z.size()));
    return carried;
  }
  Vector step_scales() const override { return Vector::Unit(size(), reach); }
  /// The coordinate that changes nothing at the runs.
  static constexpr Index reach = 1;
  void decode(const Vector& z, double variance, const DrawNumber* number,
              Parts& parts) const override;

  const WarpFamily& family() const { return family_; }
  /// What was seen, warped and standardised; empty if z is out of range.
  std::optional<Seen> apply(const Vector& z, const Data& data, const Seen& seen) const;

 private:
  WarpFamily family_;
  std::vector<Extent> extents_;
  Matrix runs_;
  std::vector<Extent> learned_;
};

}  // namespace bayeschaos
