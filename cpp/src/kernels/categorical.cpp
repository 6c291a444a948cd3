// The categorical kernel: a few functions of the other inputs, of which each category takes its own
// amounts. Categories with like amounts behave alike, and so learn from each other's runs.
//
//   covariance = (loadings(c) . loadings(c')) (constant + chaos(x, x'))
#include <algorithm>

#include "kernels/chaos.hpp"
#include "kernels/chaos_prior.hpp"
#include "kernels/kinds.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// (rows) The place of each one's category among the law's, for rows that are values and slopes.
std::vector<Index> categories_of(const Rows& rows, Index input) {
  const Law& law = rows.inputs.law(input);
  const Vector& atoms = law.definition().points;
  std::vector<Index> places;
  places.reserve(rows.place.size());
  for (const Index point : rows.place)
    places.push_back(
        std::lower_bound(atoms.begin(), atoms.end(), law.nearest(rows.x(point, input))) -
        atoms.begin());
  return places;
}

class CategoricalKernel final : public Kernel {
 public:
  static constexpr const char* name = "categorical";

  // The loadings are (categories, functions), and the spectrum has no terms in `input`.
  CategoricalKernel(Index input, Matrix loadings, Spectrum spectrum)
      : input_(input), loadings_(std::move(loadings)), inner_(std::move(spectrum), {}) {}

  // A weight is one function's coefficient of one term, which goes with every contrast.
  std::vector<Features> features(const Rows& rows, Listing listing) const override {
    const Law& law = rows.inputs.law(input_);
    const LawDefinition& atoms = law.definition();
    const Matrix contrasts =
        law.recurrence(law.max_degree()).table(atoms.points.unaryExpr([&](double x) {
          return law.standardise(x);
        }));
    const Matrix amounts =
        dense::product(contrasts.transpose(), Matrix(atoms.values.asDiagonal() * loadings_));
    const double size = amounts.squaredNorm() + 1e-300;
    Features whole = inner_.features(
        rows, {std::min(listing.count, 1500 / law.atoms()), listing.least / size})[0];
    whole.std[0] = 1;
    std::vector<Index> kept;
    for (Index j = 0; j < whole.std.size(); ++j) {
      if (j == 0 || size * whole.std[j] * whole.std[j] > listing.least)
        kept.push_back(j);
      else
        whole.rest += whole.std[j] * whole.std[j];
    }
    const auto count = static_cast<Index>(kept.size());
    IndexSet terms(rows.inputs.size());
    Matrix root = Matrix::Zero(count * amounts.rows(), count * amounts.cols());
    for (Index k = 0; k < count; ++k) {
      root.block(k * amounts.rows(), k * amounts.cols(), amounts.rows(), amounts.cols()) = amounts;
      const Term own = whole.basis.terms()[kept[k]];
      for (int degree = k == 0 ? 1 : 0; degree < amounts.rows(); ++degree) {
        std::vector<Factor> term(own.begin(), own.end());
        if (degree > 0) term.push_back({static_cast<int>(input_), degree});
        std::sort(term.begin(), term.end());
        terms.push_back(term);
      }
    }
    return {{{rows.inputs, terms},
             whole.std(kept).transpose().replicate(amounts.cols(), 1).reshaped(),
             std::make_shared<const Matrix>(std::move(root)),
             0,
             size * whole.rest}};
  }

  std::unique_ptr<Covariance> covariance(const Rows& rows) const override {
    return rows.others.empty() ? std::make_unique<Exact>(*this, rows) : nullptr;
  }

  std::string tag() const override { return name; }

  void write(Writer& out) const override {
    out.integer(input_);
    out.matrix(loadings_);
    inner_.write(out);
  }

 private:
  Matrix loadings_at(const Rows& rows) const {
    return loadings_(categories_of(rows, input_), Eigen::indexing::all);
  }

  class Exact final : public Covariance {
   public:
    Exact(const CategoricalKernel& kernel, const Rows& rows)
        : kernel_(kernel),
          loadings_(kernel.loadings_at(rows)),
          level_(rows.level()),
          inner_(kernel.inner_.covariance(rows)) {}

    Matrix among(const Execution& execution) const override {
      Matrix out = inner_->among(execution);
      dense::clear_upper(out);
      dense::add_gram(out, 1, level_);
      return out.cwiseProduct(dense::product(loadings_, loadings_.transpose()));
    }

    Prediction with(const Rows& points) const override {
      const Prediction whole = inner_->with(points);
      const Matrix own = kernel_.loadings_at(points);
      return {(whole.cross.rowwise() + level_.transpose())
                  .cwiseProduct(dense::product(own, loadings_.transpose())),
              (whole.variances.array() + 1) * dense::row_squares(own).array()};
    }

    bool describe(Record& kernel) const override {
      return inner_->describe(kernel.whole("category", kernel_.input_)
                                  .reals("amounts", kernel_.loadings_)
                                  .reals("row_amounts", loadings_)
                                  .reals("level", level_));
    }

   private:
    const CategoricalKernel& kernel_;
    Matrix loadings_;
    Vector level_;
    std::unique_ptr<Covariance> inner_;
  };

  Index input_;
  Matrix loadings_;
  ChaosKernel inner_;
};

SpectrumPrior spectrum_without(const Inputs& inputs, Index input) {
  std::vector<int> tops(inputs.size());
  for (Index i = 0; i < inputs.size(); ++i)
    tops[i] = i == input ? 0
                         : std::min(inputs.law(i).max_degree(),
                                    ChaosPrior::first_degree(inputs.size() - 1) * 3 / 2);
  return SpectrumPrior::of_inputs(inputs, tops, {});
}

// The coordinates are the spectrum's, and then for each function, the amount that each category
// adds and one that all share. Later functions are smaller, and the first is mostly shared, as when
// a category scales the output.
class CategoricalPrior final : public Hyperprior {
 public:
  CategoricalPrior(const Inputs& inputs, Index input)
      : input_(input),
        categories_(inputs.law(input).atoms()),
        sizes_(Eigen::Vector3d(0.7, 0.25, 0.08).head(std::min<Index>(categories_ / 2, 3))),
        inner_(inputs, spectrum_without(inputs, input)) {}

  Index size() const override { return inner_.size() + (categories_ + 1) * sizes_.size(); }
  double cost() const override { return inner_.cost() + 10; }

  // Amounts of 0 have no slope.
  Vector start(Start kind) const override {
    Matrix amounts = 0.3 * Random(0, Stream::chain).normals(categories_ + 1, sizes_.size());
    amounts.col(0) = Vector::Unit(categories_ + 1, categories_);
    return dense::stacked<Vector>(inner_.start(kind), amounts.reshaped());
  }

  Vector step_scales() const override {
    return dense::stacked<Vector>(inner_.step_scales(), Vector::Zero(size() - inner_.size()));
  }

  void decode(const Vector& z, double variance, const DrawNumber*, Parts& parts) const override {
    parts.kernels.push_back(std::make_shared<CategoricalKernel>(
        input_, std::sqrt(variance) * loadings(z), inner_.spectrum.decode(z)));
  }

  std::unique_ptr<Contribution> contribution(const Data& data, const Rows& rows,
                                             const Execution& execution) const override {
    return std::make_unique<Work>(*this, rows, inner_.contribution(data, rows, execution));
  }

 private:
  Matrix loadings(const Vector& z) const {
    const Matrix amounts = z.tail(size() - inner_.size()).reshaped(categories_ + 1, sizes_.size());
    return (amounts.topRows(categories_).rowwise() + amounts.row(categories_)) *
           sizes_.asDiagonal();
  }

  struct Work final : Contribution {
    Work(const CategoricalPrior& prior, const Rows& rows, std::unique_ptr<Contribution> inner)
        : prior(prior),
          categories(categories_of(rows, prior.input_)),
          level(rows.level()),
          inner(std::move(inner)) {}

    void add(const Vector& z, double given, Sum& sum) override {
      scale = std::sqrt(given);
      whole.reset(Vector::Zero(level.size()));
      inner->add(z.head(prior.inner_.size()), 1, whole);
      dense::clear_upper(whole.dense);
      dense::add_gram(whole.dense, 1, level);
      loadings = scale * prior.loadings(z)(categories, Eigen::indexing::all);
      likeness = dense::product(loadings, loadings.transpose());
      sum.add(whole.dense.cwiseProduct(likeness));
    }

    double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
      const Index first = prior.inner_.size();
      by_whole.lower = adjoint.lower.cwiseProduct(likeness);
      by_whole.forget();
      inner->pull_back(z.head(first), by_whole, by_z.head(first));
      const Matrix by_likeness = adjoint.lower.cwiseProduct(whole.dense);
      const Matrix by_rows =
          dense::product(by_likeness, loadings) + dense::product(by_likeness.transpose(), loadings);
      Matrix by_amounts = Matrix::Zero(prior.categories_ + 1, loadings.cols());
      for (Index row = 0; row < by_rows.rows(); ++row)
        by_amounts.row(categories[row]) += by_rows.row(row);
      by_amounts.row(prior.categories_) = by_rows.colwise().sum();
      by_z.tail(by_amounts.size()) +=
          Matrix(scale * by_amounts * prior.sizes_.asDiagonal()).reshaped();
      return by_rows.cwiseProduct(loadings).sum() / 2;
    }

    const CategoricalPrior& prior;
    std::vector<Index> categories;
    Vector level;
    std::unique_ptr<Contribution> inner;
    Sum whole;
    Adjoint by_whole;
    double scale = 0;
    Matrix loadings;
    Matrix likeness;
  };

  Index input_;
  Index categories_;
  Vector sizes_;
  ChaosPrior inner_;
};

std::shared_ptr<const Kernel> read_categorical(Reader& in, const Inputs& inputs) {
  const Index input = in.integer(0, inputs.size() - 1);
  const Matrix loadings = in.matrix();
  const auto inner =
      std::dynamic_pointer_cast<const ChaosKernel>(kind_named(ChaosKernel::name)->read(in, inputs));
  require(inputs.law(input).is_categorical() && loadings.rows() == inputs.law(input).atoms() &&
              loadings.cols() > 0 && loadings.cols() <= loadings.rows() && loadings.allFinite() &&
              inner->map().identity() && inner->spectrum().layout.top(input) == 0,
          "the loadings do not suit their categories");
  return std::make_shared<CategoricalKernel>(input, loadings, inner->spectrum());
}

// For the input that has the most categories.
std::optional<Offer> offer_categorical(const Rows& rows, Index /*in_all*/) {
  const Inputs& inputs = rows.inputs;
  Index input = 0;
  const Index most = Eigen::ArrayX<Index>::NullaryExpr(inputs.size(), [&](Index i) {
                       return inputs.law(i).is_categorical() ? inputs.law(i).atoms() : 0;
                     }).maxCoeff(&input);
  if (most < 2 || !rows.others.empty() || varying_inputs(inputs).size() < 2) return std::nullopt;
  return Offer{std::make_shared<CategoricalPrior>(inputs, input), {1, 3, 0.5, 7, -0.7, 1}};
}

}  // namespace

KernelKind categorical_kind() {
  return {CategoricalKernel::name, read_categorical, offer_categorical};
}

}  // namespace bayeschaos
