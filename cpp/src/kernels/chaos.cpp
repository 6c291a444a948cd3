#include "kernels/chaos.hpp"

#include "basis/described.hpp"
#include "kernels/kinds.hpp"
#include "kernels/product_kernel.hpp"
#include "kernels/row_table.hpp"
#include "kernels/slope_kernel.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

class ChaosCovariance final : public Covariance {
 public:
  ChaosCovariance(const ChaosKernel& kernel, const Rows& rows)
      : spectrum_(kernel.spectrum()),
        map_(kernel.map()),
        values_only_(rows.values_only()),
        rows_(rows, map_, spectrum_.layout) {}

  Matrix among(const Execution& execution) const override {
    const Matrix& table = rows_.table();
    Matrix out;
    if (values_only_)
      bayeschaos::covariance(spectrum_, table, out, execution);
    else if (rows_.of_points().size() > 0)
      slope_covariance(spectrum_, rows_.rows(), rows_.of_points(), out);
    else
      out = rows_.to_rows(
          summand_covariance(spectrum_, {table, table, rows_.constants()}, execution));
    return out;
  }

  Prediction with(const Rows& points) const override {
    const RowTable at(points, map_, spectrum_.layout);
    return {values_only_ ? cross_covariance(spectrum_, at.table(), rows_.table())
                         : rows_.columns_to_rows(summand_cross_covariance(
                               spectrum_, at.table(), rows_.table(), rows_.constants())),
            prior_variance(spectrum_, at.table())};
  }

  bool describe(Record& kernel) const override {
    const Rows& rows = rows_.rows();
    const Index summands = rows_.table().rows();
    if (summands > 2500) return false;
    std::vector<Index> used;
    const Coordinates coordinates = map_.coordinates(rows.inputs, used);
    Record product;
    product.records("axes", {described(coordinates, used, spectrum_.layout.top_degrees())})
        .reals("factor", spectrum_.factor)
        .reals("main", spectrum_.main)
        .real("interaction", spectrum_.interaction)
        .whole("summands", summands);
    if (values_only_) {
      product.reals("x", rows.x).reals("t", rows.t);
    } else {
      const Matrix gather = rows_.columns_to_rows(Matrix::Identity(summands, summands));
      std::vector<Index> pairs;
      std::vector<double> weights;
      for (Index k = 0; k < gather.size(); ++k) {
        if (gather(k) == 0) continue;
        pairs.insert(pairs.end(), {k / summands, k % summands});
        weights.push_back(gather(k));
      }
      product.reals("table", rows_.table())
          .reals("constants", rows_.constants())
          .wholes("pairs", pairs)
          .reals("weights", Vector::Map(weights.data(), static_cast<Index>(weights.size())));
    }
    kernel.records("products", {std::move(product)});
    return true;
  }

 private:
  const Spectrum& spectrum_;
  const InputMap& map_;
  bool values_only_;
  RowTable rows_;
};

}  // namespace

std::vector<Features> ChaosKernel::features(const Rows& rows, Listing listing) const {
  // Each draw has directions of its own, so the mixture's mean holds all their terms side by side.
  const IndexSet terms = spectrum_.leading_terms(
      map_.mixes() ? std::min<Index>(listing.count, 300) : listing.count, listing.least);
  const Vector variances = spectrum_.variances(terms);
  Features listed{map_.basis(rows.inputs, terms), variances.cwiseSqrt()};
  listed.rest = std::max(0.0, spectrum_.total() - variances.sum());
  if (map_.identity()) listed.unlisted = spectrum_;
  return {listed};
}

std::unique_ptr<Covariance> ChaosKernel::covariance(const Rows& rows) const {
  return std::make_unique<ChaosCovariance>(*this, rows);
}

// The variance in each coordinate's high degrees, unless those fall geometrically.
Vector ChaosKernel::fine_detail(Index /*inputs*/) const {
  const Vector tails = Vector::NullaryExpr(spectrum_.layout.inputs(), [&](Index i) {
    const int top = spectrum_.layout.top(i);
    if (top < 14) return 0.0;
    const int first = std::min(12, top - 5);
    const double tail = spectrum_.variances_from(first)[i];
    return spectrum_.variances_from(first + 3)[i] > 0.15 * tail ? tail : 0.0;
  });
  return map_.mixes()
             ? Vector((map_.directions.array().square() > 0.1).cast<double>().matrix() * tails)
             : tails;
}

void ChaosKernel::write(Writer& out) const {
  const std::vector<int> tops = spectrum_.layout.top_degrees();
  out.integers({tops.begin(), tops.end()});
  out.matrix(spectrum_.factor);
  out.matrix(spectrum_.main);
  out.real(spectrum_.interaction);
  map_.write(out);
}

Spectrum read_spectrum(Reader& in, Index most_inputs) {
  const std::vector<Index> tops = in.integers(0, IndexSet::max_degree);
  require(static_cast<Index>(tops.size()) <= most_inputs, "a spectrum has too many inputs");
  const FactorLayout layout(std::vector<int>(tops.begin(), tops.end()));
  Spectrum spectrum{layout, in.matrix(layout.size(), 1), in.matrix(layout.inputs(), 1),
                    in.variance()};
  require((spectrum.factor.array() >= 0).all() && (spectrum.main.array() >= 0).all(),
          "a variance is negative");
  return spectrum;
}

KernelKind chaos_kind() {
  return {ChaosKernel::name, [](Reader& in, const Inputs& inputs) -> std::shared_ptr<const Kernel> {
            Spectrum spectrum = read_spectrum(in, inputs.size());
            InputMap map = InputMap::read(in, inputs);
            require(spectrum.layout.inputs() == map.size(inputs),
                    "a spectrum does not suit its coordinates");
            return std::make_shared<ChaosKernel>(std::move(spectrum), std::move(map));
          }};
}

}  // namespace bayeschaos
