#include "kernels/terms.hpp"

#include "basis/encoding.hpp"
#include "kernels/kinds.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

class TermsKernel final : public Kernel {
 public:
  static constexpr const char* name = "terms";

  TermsKernel(Basis basis, Vector variances)
      : basis_(std::move(basis)), variances_(std::move(variances)) {}

  std::vector<Features> features(const Rows&, Listing) const override {
    return {{basis_, variances_.cwiseSqrt()}};
  }

  std::string tag() const override { return name; }

  void write(Writer& out) const override {
    bayeschaos::write(out, basis_);
    out.matrix(variances_);
  }

 private:
  Basis basis_;
  Vector variances_;
};

class TermsPrior final : public Hyperprior {
 public:
  explicit TermsPrior(Basis basis)
      : basis_(std::move(basis)), shares_(Vector::Ones(basis_.size())) {
    if (shares_.size() > 1) shares_[0] = 0;
    shares_ /= shares_.sum();
  }

  void decode(const Vector&, double variance, const DrawNumber*, Parts& parts) const override {
    parts.kernels.push_back(terms_kernel(basis_, variance * shares_));
  }

  std::unique_ptr<Contribution> contribution(const Data&, const Rows& rows,
                                             const Execution& execution) const override {
    return std::make_unique<Work>(rows.design(basis_, execution), shares_);
  }

 private:
  struct Work final : Contribution {
    Work(Matrix design, const Vector& shares) : design(std::move(design)), shares(shares) {}

    void add(const Vector&, double variance, Sum& sum) override {
      sum.blocks.push_back(block = {&design, variance * shares});
    }
    double pull_back(const Vector&, Adjoint& adjoint, VectorRef) override {
      return adjoint.of(block).sum();
    }

    Matrix design;
    const Vector& shares;
    FeatureBlock block{};
  };

  Basis basis_;
  Vector shares_;
};

}  // namespace

std::shared_ptr<const Kernel> terms_kernel(Basis basis, Vector variances) {
  require(variances.size() == basis.size() && variances.allFinite() && variances.minCoeff() >= 0,
          "a variance is negative or not finite");
  return std::make_shared<TermsKernel>(std::move(basis), std::move(variances));
}

std::shared_ptr<const Kernel> constant_kernel(const Inputs& inputs, double variance) {
  return terms_kernel({inputs, IndexSet(inputs.size())}, Vector::Constant(1, variance));
}

std::shared_ptr<const Hyperprior> terms_prior(Basis basis) {
  return std::make_shared<TermsPrior>(std::move(basis));
}

KernelKind terms_kind() {
  return {TermsKernel::name, [](Reader& in, const Inputs& inputs) {
            Basis basis = read_basis(in, inputs);
            return terms_kernel(std::move(basis), in.vector());
          }};
}

}  // namespace bayeschaos
