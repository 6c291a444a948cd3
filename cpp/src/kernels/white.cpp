#include "kernels/white.hpp"

#include "kernels/kinds.hpp"

namespace bayeschaos {
namespace {

// It adds nothing to a gradient, whose learned error holds its share.
Vector white_roughness(const Rows& rows) {
  Vector roughness = rows.roughness();
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.input[row] >= 0) roughness[row] = 0;
  }
  return roughness;
}

class WhiteKernel final : public Kernel {
 public:
  static constexpr const char* name = "white";

  explicit WhiteKernel(double variance) : variance_(variance) {}

  std::vector<Features> features(const Rows& rows, Listing) const override {
    Features none{{rows.inputs, IndexSet(rows.inputs.size())}, {}};
    none.rest = variance_;
    none.rest_at_rows = variance_ * white_roughness(rows);
    return {none};
  }

  bool shared() const override { return false; }
  std::string tag() const override { return name; }
  void write(Writer& out) const override { out.real(variance_); }

 private:
  double variance_;
};

class WhitePrior final : public Hyperprior {
 public:
  void decode(const Vector&, double variance, const DrawNumber*, Parts& parts) const override {
    parts.kernels.push_back(white_kernel(variance));
  }

  std::unique_ptr<Contribution> contribution(const Data&, const Rows& rows,
                                             const Execution&) const override {
    return std::make_unique<Work>(white_roughness(rows));
  }

 private:
  struct Work final : Contribution {
    explicit Work(Vector roughness) : roughness(std::move(roughness)) {}

    void add(const Vector&, double given, Sum& sum) override {
      variance = given;
      sum.diagonal += variance * roughness;
    }
    double pull_back(const Vector&, Adjoint& adjoint, VectorRef) override {
      return variance * adjoint.diagonal.dot(roughness);
    }

    Vector roughness;
    double variance = 0;
  };
};

}  // namespace

std::shared_ptr<const Kernel> white_kernel(double variance) {
  return std::make_shared<WhiteKernel>(variance);
}

std::shared_ptr<const Hyperprior> white_prior() { return std::make_shared<WhitePrior>(); }

KernelKind white_kind() {
  return {WhiteKernel::name, [](Reader& in, const Inputs&) { return white_kernel(in.variance()); }};
}

}  // namespace bayeschaos
