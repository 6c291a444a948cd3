// The local kernel: what the polynomials miss, as a function whose values are alike at points that
// are near each other. It has a length in each input's standard variable.
#include <algorithm>

#include "basis/bumps.hpp"
#include "basis/described.hpp"
#include "kernels/kinds.hpp"
#include "kernels/radial.hpp"
#include "rows/readings.hpp"
#include "rows/responses.hpp"
#include "support/message.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The three widths of a bump, mixed to come close to Matern's correlation of order 5/2.
constexpr std::array<double, 3> matern_weights{0.45, 0.52, 0.03};
// Its features hold a bump for each row, so past this they would cost too much.
constexpr Index most_local_rows = 1000;

// Whether it is a short sum of values and first derivatives, so that each can have its own bump.
bool is_pointwise(const Functional& functional) {
  const auto simple = [](const Functional::Part& part) {
    return !is_average(part) && total_order(part) <= 1;
  };
  return functional.parts.size() <= 4 &&
         std::all_of(functional.parts.begin(), functional.parts.end(), simple);
}

// A bump at each point, one beside it for each slope, and some more over the inputs' law. Its
// function is then known at the rows, and roughly everywhere.
Matrix centres_for(const Rows& rows) {
  constexpr Index spread = 64;
  constexpr double step = 0.02;
  const std::vector<Index> some =
      thin(rows.size() - static_cast<Index>(rows.others.size()), 3 * most_local_rows / 2);
  std::vector<Index> direct;
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.input[row] != Rows::other) direct.push_back(row);
  }
  Matrix centres(some.size(), rows.t.cols());
  for (Index k = 0; k < centres.rows(); ++k) {
    const Index row = direct[some[k]];
    centres.row(k) = rows.t.row(rows.place[row]);
    if (rows.input[row] >= 0) centres(k, rows.input[row]) += step;
  }
  for (const Functional& functional : rows.others) {
    if (!is_pointwise(functional)) continue;
    for (const Functional::Part& part : functional.parts) {
      centres = dense::stacked<Matrix>(
          centres, Eigen::RowVectorXd::NullaryExpr(centres.cols(), [&](Index i) {
            return rows.inputs.law(i).standardise(part.actions[i].from) +
                   step * part.actions[i].order;
          }));
    }
  }
  const Points x =
      rows.inputs.from_scores(Random(0, Stream::points, 1).normals(spread, rows.inputs.size()));
  return dense::stacked(centres, standard_variables(rows.inputs, x));
}

class LocalKernel final : public Kernel {
 public:
  static constexpr const char* name = "local";

  LocalKernel(double variance, Radial shape) : variance_(variance), shape_(std::move(shape)) {}

  std::vector<Features> features(const Rows& rows, Listing listing) const override {
    const IndexSet constant(rows.inputs.size());
    if (variance_ < listing.least) return {{{rows.inputs, constant}, {}, nullptr, 0, variance_}};
    const Bumps bumps = shape_.about(centres_for(rows));
    const Matrix root = interpolation_root(bumps);
    Features out{{rows.inputs, constant, {}, {bumps}},
                 Vector::Constant(bumps.size(), std::sqrt(variance_)),
                 std::make_shared<const Matrix>(
                     dense::stacked<Matrix>(Matrix::Zero(1, bumps.size()), root))};
    const Points x =
        rows.inputs.from_scores(Random(0, Stream::points, 2).normals(64, rows.inputs.size()));
    const double held =
        out.of_weights(out.basis.design(x, {1})).squaredNorm() / static_cast<double>(x.rows());
    out.rest = variance_ * std::max(0.0, 1 - held);
    out.local_variance = variance_;
    return {out};
  }

  std::unique_ptr<Covariance> covariance(const Rows& rows) const override {
    return std::make_unique<Exact>(*this, rows);
  }

  // That of its narrowest Gaussian, in the inputs along which that is short.
  Vector fine_detail(Index inputs) const override {
    Vector detail = Vector::Zero(inputs);
    const Eigen::ArrayXd precisions = shape_.lengths.array().square().inverse();
    detail(shape_.inputs) =
        (precisions > 0.25 && precisions > 0.7 * precisions.sum()).cast<double>() * variance_ *
        shape_.weights[2];
    return detail;
  }

  std::string tag() const override { return name; }

  void write(Writer& out) const override {
    out.real(variance_);
    out.matrix(shape_.lengths);
    for (const double weight : shape_.weights) out.real(weight);
  }

 private:
  // Rows that are neither values nor slopes see the features, and the rest as white noise.
  class Exact final : public Covariance {
   public:
    Exact(const LocalKernel& kernel, const Rows& rows) : kernel_(kernel), rows_(rows) {
      for (Index row = 0; row < rows.size(); ++row) {
        if (rows.input[row] == Rows::other) others_.push_back(row);
      }
      if (others_.empty()) return;
      features_ = kernel.features(rows, {0, 0})[0];
      const Matrix all = features_->of_weights(rows.design(features_->basis));
      const Matrix own = kernel.variance_ * all(others_, Eigen::indexing::all);
      coefficients_ = features_->coefficients(own.transpose());
      with_others_ = dense::product(all, own.transpose());
      for (Index k = 0; k < with_others_.cols(); ++k) {
        if (!is_pointwise(rows.others[k]))
          with_others_(others_[k], k) += features_->rest * roughness(rows.inputs, rows.others[k]);
      }
    }

    Matrix among(const Execution&) const override {
      Matrix out;
      RadialCovariance(rows_).evaluate(kernel_.shape_, kernel_.variance_, out);
      if (others_.empty()) return out;
      out(Eigen::indexing::all, others_) = with_others_;
      out(others_, Eigen::indexing::all) = with_others_.transpose();
      return out;
    }

    Prediction with(const Rows& points) const override {
      Matrix cross = radial_cross_covariance(kernel_.shape_, kernel_.variance_, points.t, rows_);
      if (features_)
        cross(Eigen::indexing::all, others_) = points.of(features_->basis, coefficients_);
      return {std::move(cross), Vector::Constant(points.size(), kernel_.variance_)};
    }

    bool describe(Record& kernel) const override {
      const std::vector<Index>& inputs = kernel_.shape_.inputs;
      std::vector<Index> slopes = rows_.input;
      for (Index& slope : slopes) {
        const auto found = std::find(inputs.begin(), inputs.end(), slope);
        if (slope >= 0) slope = found == inputs.end() ? Rows::other : found - inputs.begin();
      }
      Record local;
      local.real("variance", kernel_.variance_)
          .records("bumps", {described(kernel_.shape_.about(rows_.t))})
          .wholes("places", rows_.place)
          .wholes("slopes", slopes)
          .wholes("other_rows", others_);
      if (features_) local.records("others", {described(features_->basis, &coefficients_)});
      kernel.records("nearby", {std::move(local)});
      return true;
    }

   private:
    const LocalKernel& kernel_;
    const Rows& rows_;
    std::vector<Index> others_;
    std::optional<Features> features_;
    Matrix coefficients_;
    Matrix with_others_;
  };

  double variance_;
  Radial shape_;
};

// The logarithm of each length is normal, about one that all inputs share.
class LocalPrior final : public Hyperprior {
 public:
  explicit LocalPrior(const Inputs& inputs) : inputs_(ordered_inputs(inputs)) {}

  Index size() const override { return static_cast<Index>(inputs_.size()) + 1; }
  double cost() const override { return 12 + 2 * static_cast<double>(size()); }

  void decode(const Vector& z, double variance, const DrawNumber*, Parts& parts) const override {
    parts.kernels.push_back(std::make_shared<LocalKernel>(variance, shape_at(z)));
  }

  std::unique_ptr<Contribution> contribution(const Data&, const Rows& rows,
                                             const Execution&) const override {
    return std::make_unique<Work>(*this, rows);
  }

 private:
  static constexpr double shared_std = 0.8;
  static constexpr double own_std = 1;

  // The more inputs there are, the less each one can do.
  Radial shape_at(const Vector& z) const {
    return {inputs_,
            std::sqrt(inputs_.size()) *
                (0.8 + shared_std * z[0] + own_std * z.tail(size() - 1).array()).exp(),
            matern_weights};
  }

  struct Work final : Contribution {
    Work(const LocalPrior& prior, const Rows& rows) : prior(prior), radial(rows) {}

    void add(const Vector& z, double variance, Sum& sum) override {
      radial.evaluate(prior.shape_at(z), variance, lower);
      sum.add(lower);
    }

    double pull_back(const Vector&, Adjoint& adjoint, VectorRef by_z) override {
      const Vector by_lengths = radial.gradient(adjoint.lower);
      by_z[0] += shared_std * by_lengths.sum();
      by_z.tail(by_lengths.size()) += own_std * by_lengths;
      return dense::lower_dot(adjoint.lower, lower);
    }

    const LocalPrior& prior;
    RadialCovariance radial;
    Matrix lower;
  };

  std::vector<Index> inputs_;
};

std::shared_ptr<const Kernel> read_local(Reader& in, const Inputs& inputs) {
  const double variance = in.variance();
  const std::vector<Index> varying = ordered_inputs(inputs);
  Radial shape{varying,
               in.matrix(static_cast<Index>(varying.size()), 1),
               {in.variance(), in.variance(), in.variance()}};
  require(!varying.empty() && shape.lengths.minCoeff() > 0, "a length is not positive");
  return std::make_shared<LocalKernel>(variance, std::move(shape));
}

std::optional<Offer> offer_local(const Rows& rows, Index in_all) {
  if (!rows.others.empty() || in_all > most_local_rows || ordered_inputs(rows.inputs).empty())
    return std::nullopt;
  return Offer{std::make_shared<LocalPrior>(rows.inputs), {-3, 2.5, 0.5, 7, -0.5, 1.2}};
}

}  // namespace

KernelKind local_kind() { return {LocalKernel::name, read_local, offer_local}; }

}  // namespace bayeschaos
