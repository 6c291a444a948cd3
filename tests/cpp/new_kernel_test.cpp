// A new kernel, in this one file and one line that names it. docs/development.md goes through it.

#include "bayeschaos/bayeschaos.hpp"
#include "kernels/kinds.hpp"
#include "support.hpp"

namespace bayeschaos::testing {
namespace {

// One term that is far past the default's degrees: a multiple of degree 60 in the first input.
Basis ripple_basis(const Inputs& inputs) {
  IndexSet terms(inputs.size());
  terms.push_back(std::vector<Factor>{{0, 60}});
  return {inputs, terms};
}

struct Ripple final : Kernel {
  explicit Ripple(double variance) : variance(variance) {}

  std::vector<Features> features(const Rows& rows, Listing /*listing*/) const override {
    return {{ripple_basis(rows.inputs), Vector{{0, std::sqrt(variance)}}}};
  }
  std::string tag() const override { return "ripple"; }
  void write(Writer& out) const override { out.real(variance); }

  double variance;
};

struct RippleEvidence final : Contribution {
  explicit RippleEvidence(const Rows& rows)
      : design(rows.design(ripple_basis(rows.inputs)).col(1)) {}

  void add(const Vector& /*z*/, double variance, Sum& sum) override {
    sum.blocks.push_back(block = {&design, Vector::Constant(1, variance)});
  }
  double pull_back(const Vector& /*z*/, Adjoint& adjoint, VectorRef /*by_z*/) override {
    return adjoint.of(block).sum();
  }

  Matrix design;
  FeatureBlock block{};
};

struct RipplePrior final : Hyperprior {
  std::unique_ptr<Contribution> contribution(const Data& /*data*/, const Rows& rows,
                                             const Execution& /*execution*/) const override {
    return std::make_unique<RippleEvidence>(rows);
  }
  void decode(const Vector& /*z*/, double variance, const DrawNumber* /*number*/,
              Parts& parts) const override {
    parts.kernels.push_back(std::make_shared<Ripple>(variance));
  }
};

KernelKind ripple_kind() {
  return {
      "ripple",
      [](Reader& in, const Inputs&) -> std::shared_ptr<const Kernel> {
        return std::make_shared<Ripple>(in.variance());
      },
      [](const Rows&, Index) {
        return std::optional(Offer{std::make_shared<RipplePrior>(), {-4, 2.5, 0, 7, -0.5, 1.6}});
      }};
}

TEST(NewKernel, JoinsTheFitItsStatisticsAndItsFile) {
  const Inputs inputs({{"a", Law::uniform(-1, 1)}, {"b", Law::uniform(-1, 1)}});
  const auto simulator = [&](const Points& x) -> Vector {
    return 0.5 * ripple_basis(inputs).design(x).col(1) + x.col(1);
  };
  const Points x = inputs.sample(20);
  const Points unseen = inputs.sample(50, 1);
  EXPECT_FALSE(close(fit(inputs, x, simulator(x))(unseen), simulator(unseen), 0.1));

  kernel_kinds().push_back(ripple_kind());  // The one line.
  const std::string bytes = to_bytes(fit(inputs, x, simulator(x)));
  const Posterior posterior = posterior_from_bytes(bytes);
  kernel_kinds().pop_back();

  EXPECT_TRUE(close(posterior.predict(unseen).value(), simulator(unseen), 1e-3));
  EXPECT_TRUE(close(posterior.draw(1)[0](unseen), simulator(unseen), 1e-2));
  EXPECT_TRUE(close(posterior.sobol().each().total.value(), Vector{{3.0 / 7, 4.0 / 7}}, 1e-3));
  try {
    posterior_from_bytes(bytes);
    ADD_FAILURE() << "a part that is not known was read";
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(
        error.what(),
        "it has a part called 'ripple', which this release does not know; upgrade bayeschaos");
  }
}

}  // namespace
}  // namespace bayeschaos::testing
