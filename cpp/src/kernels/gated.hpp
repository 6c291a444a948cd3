// A kernel that acts in one regime only: gate(x) gate(x') k(x, x').
#pragma once

#include "parts/hyperprior.hpp"
#include "transforms/boundaries.hpp"

namespace bayeschaos {

class GatedKernel final : public Kernel {
 public:
  static constexpr const char* name = "gated";

  /// The regime is where all the gates are open. `inner` is a chaos kernel in the inputs
  /// themselves, or a constant.
  GatedKernel(std::vector<Gate> gates, std::shared_ptr<const Kernel> inner)
      : gates_(std::move(gates)), inner_(std::move(inner)) {}

  const std::vector<Gate>& gates() const { return gates_; }
  /// Whether it is the constant, which each boundary has once.
  bool is_step() const;

  std::vector<Features> features(const Rows& rows, Listing listing) const override;
  std::unique_ptr<Covariance> covariance(const Rows& rows) const override;
  bool shared() const override { return false; }
  std::string tag() const override { return name; }
  void write(Writer& out) const override;

 private:
  std::vector<Gate> gates_;
  std::shared_ptr<const Kernel> inner_;
};

/// A regime, as the side that it lies on of each of some boundaries.
struct Regime {
  struct Side {
    std::shared_ptr<const Boundaries> boundaries;
    bool positive;
  };

  /// Those of a draw; or if that is null, central ones.
  std::vector<Gate> gates(const DrawNumber* number = nullptr) const;

  std::vector<Side> sides;
};

/// (points) 1 where all the gates are open, and otherwise 0.
Vector all_open(const std::vector<Gate>& gates, const Matrix& t);

/// Every boundary that is drawn parts the runs alike, so the evidence does not depend on which.
class GatedPrior final : public Hyperprior {
 public:
  GatedPrior(Regime regime, std::shared_ptr<const Hyperprior> inner)
      : regime_(std::move(regime)), inner_(std::move(inner)) {}

  const Regime& regime() const { return regime_; }

  Index size() const override { return inner_->size(); }
  Vector start(Start kind) const override { return inner_->start(kind); }
  Vector step_scales() const override { return inner_->step_scales(); }
  double cost() const override { return inner_->cost() + 2; }
  std::unique_ptr<Contribution> contribution(const Data& data, const Rows& rows,
                                             const Execution& execution) const override;
  void decode(const Vector& z, double variance, const DrawNumber* number,
              Parts& parts) const override;

 private:
  Regime regime_;
  std::shared_ptr<const Hyperprior> inner_;
};

}  // namespace bayeschaos
