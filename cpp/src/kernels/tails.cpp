#include "kernels/tails.hpp"

#include "kernels/kinds.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

class TailsKernel final : public Kernel {
 public:
  static constexpr const char* name = "tails";

  TailsKernel(Matrix directions, Vector variances)
      : directions_(std::move(directions)), variances_(std::move(variances)) {}

  // Each is a sum that is held at the edge, less that edge.
  std::vector<Features> features(const Rows& rows, Listing) const override {
    if (rows.x.rows() == 0) return {};
    const Matrix sums = dense::product(rows.t, directions_);
    const Index count = 2 * sums.cols();
    IndexSet terms(rows.inputs.size() + count);
    std::vector<Combination> ends;
    Matrix root = dense::stacked<Matrix>(Matrix::Zero(1, count), Matrix::Identity(count, count));
    for (Index k = 0; k < count; ++k) {
      const bool upper = k >= sums.cols();
      const auto own = sums.col(k % sums.cols());
      const double edge = upper ? own.maxCoeff() + 0.01 : own.minCoeff() - 0.01;
      ends.push_back({Law::normal(0, 1), directions_.col(k % sums.cols()), true,
                      upper ? Range{edge, HUGE_VAL} : Range{-HUGE_VAL, edge}});
      terms.push_back(std::vector<Factor>{{static_cast<int>(rows.inputs.size() + k), 1}});
      root(0, k) = -edge;
    }
    return {{{rows.inputs, std::move(terms), std::move(ends)},
             variances_.cwiseSqrt().replicate(2, 1),
             std::make_shared<const Matrix>(std::move(root))}};
  }

  std::string tag() const override { return name; }

  void write(Writer& out) const override {
    out.matrix(variances_);
    out.matrix(directions_);
  }

 private:
  Matrix directions_;
  Vector variances_;
};

}  // namespace

std::shared_ptr<const Kernel> tails_kernel(Matrix directions, Vector variances) {
  require(variances.size() > 0 && variances.allFinite() && variances.minCoeff() >= 0,
          "a variance is negative or not finite");
  return std::make_shared<TailsKernel>(std::move(directions), std::move(variances));
}

KernelKind tails_kind() {
  return {TailsKernel::name, [](Reader& in, const Inputs& inputs) {
            Vector variances = in.vector();
            Matrix directions = in.matrix(inputs.size(), variances.size());
            return tails_kernel(std::move(directions), std::move(variances));
          }};
}

}  // namespace bayeschaos
