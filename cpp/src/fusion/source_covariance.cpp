#include <cmath>
#include <utility>

#include "functionals/atoms.hpp"
#include "fusion/source.hpp"
#include "fusion/stationary.hpp"
#include "inference/product_kernel.hpp"

namespace bayeschaos {
namespace {

struct Rows {
  const Source& source;
  const Functional* first;
  Index count;
  Execution execution;
};

class ListedCovariance final : public SourceCovariance {
 public:
  ListedCovariance(const Rows& rows, const IndexSet& terms) : rows_(rows), terms_(terms) {}

  Matrix evaluate(const Spectrum& spectrum, const Fused& fused) override {
    if (design_.size() == 0) {
      design_ = design_of(rows_.source.basis(terms_, fused),
                          {rows_.first, rows_.first + rows_.count}, rows_.execution);
      design_.col(0).setZero();
    }
    scaled_ = design_ * spectrum.variances(terms_).cwiseSqrt().asDiagonal();
    Matrix covariance = Matrix::Zero(rows_.count, rows_.count);
    dense::add_gram(covariance, 1, scaled_, rows_.execution);
    dense::mirror_lower(covariance);
    return covariance;
  }

  SourceGradient gradient(const Spectrum& spectrum, const Fused&, Matrix adjoint, double) override {
    const Vector by_term = dense::product(adjoint, scaled_).cwiseProduct(scaled_).colwise().sum();
    return {spectrum_gradient(spectrum.layout, terms_, by_term), {}, {}, {}};
  }

 private:
  Rows rows_;
  const IndexSet& terms_;
  Matrix design_;
  Matrix scaled_;
};

// What the two product forms share: the atoms, and the way from their covariance to the rows'.
class AtomCovariance : public SourceCovariance {
 public:
  explicit AtomCovariance(const Rows& rows) : rows_(rows) {}

 protected:
  const Source& source() const { return rows_.source; }
  const Execution& execution() const { return rows_.execution; }
  const Atoms& atoms() const { return *atoms_; }

  // Whether they changed.
  bool place_atoms(const Fused& fused) {
    if (atoms_ && !source().learns_directions()) return false;
    atoms_ = std::make_unique<Atoms>(source().coordinates(fused), source().used(), rows_.first,
                                     rows_.count);
    return true;
  }

  Matrix between_rows(const Spectrum& spectrum, const AtomTables& tables) {
    Matrix covariance = atom_covariance(spectrum, tables, execution());
    if (source().learns_directions()) between_atoms_ = covariance;
    return atoms_->gather_both(std::move(covariance));
  }

  // `by_table` is in the table of one side of the kernel, in this layout.
  Matrix direction_gradient(const FactorLayout& layout, const Matrix& adjoint,
                            const Matrix& by_table) const {
    const Matrix by_entry = 2 * by_table.cwiseProduct(atoms_->table(layout, 1));
    Matrix by_place(by_entry.rows(), layout.inputs());
    for (Index k = 0; k < layout.inputs(); ++k)
      by_place.col(k) = by_entry.middleCols(layout.first(k), layout.top(k)).rowwise().sum();
    return atoms_->direction_gradient(by_place,
                                      2 * adjoint.cwiseProduct(between_atoms_).colwise().sum());
  }

 private:
  Rows rows_;
  std::unique_ptr<Atoms> atoms_;
  Matrix between_atoms_;
};

class SpectrumCovariance final : public AtomCovariance {
 public:
  using AtomCovariance::AtomCovariance;

  Matrix evaluate(const Spectrum& spectrum, const Fused& fused) override {
    if (place_atoms(fused)) {
      table_ = atoms().table(spectrum.layout);
      constants_ = atoms().constants();
    }
    return between_rows(spectrum, {table_, table_, constants_});
  }

  SourceGradient gradient(const Spectrum& spectrum, const Fused&, Matrix adjoint, double) override {
    const bool turns = source().learns_directions();
    const Matrix spread = atoms().scatter_both(std::move(adjoint));
    const AtomGradient by = atom_covariance_gradient(spectrum, {table_, table_, constants_}, spread,
                                                     turns, execution());
    SourceGradient out{by.spectrum, {}, {}, {}};
    if (turns)
      out.directions =
          direction_gradient(spectrum.layout, spread, by.by_left * spectrum.factor.asDiagonal());
    return out;
  }

 private:
  Matrix table_;
  Matrix constants_;
};

// A plain product is the product kernel with no constants, and the constant among the factors.
class SmoothCovariance final : public AtomCovariance {
 public:
  SmoothCovariance(const Rows& rows, Smoothness::Kind kind) : AtomCovariance(rows), kind_(kind) {}

  Matrix evaluate(const Spectrum& spectrum, const Fused& fused) override {
    if (place_atoms(fused)) tabulate(spectrum.layout);
    product_.main.setConstant(product_.interaction = spectrum.interaction);
    left_ = table_;
    for (Index i = 0; i < source().size(); ++i) {
      factors_[i] = parts_[i].project(fused.lengths[i], fused.periods[i]);
      columns(left_, i) = dense::product(columns(table_, i), factors_[i]);
    }
    return between_rows(product_, {left_, table_, none_});
  }

  double beyond() const override { return std::max(0.0, product_.interaction - held()); }

  SourceGradient gradient(const Spectrum& spectrum, const Fused&, Matrix adjoint,
                          double by_beyond) override {
    const Index size = source().size();
    const Matrix spread = atoms().scatter_both(std::move(adjoint));
    AtomGradient by =
        atom_covariance_gradient(product_, {left_, table_, none_}, spread, true, execution());
    // Rounding is all that is left beyond a very smooth covariance.
    if (beyond() < 1e-13 * product_.interaction) by_beyond = 0;
    SourceGradient out{
        Vector::Zero(spectrum.layout.size() + size + 1), Vector(size), Vector(size), {}};
    out.spectrum.tail(1)[0] = by.spectrum.tail(size + 1).sum() + by_beyond * beyond();
    Matrix by_table(table_.rows(), spectrum.layout.size());
    for (Index i = 0; i < size; ++i) {
      Matrix by_factor = dense::product(columns(table_, i).transpose(), columns(by.by_left, i));
      by_factor.diagonal().array() -= by_beyond * held() / factors_[i].trace();
      const Eigen::Vector2d slopes = parts_[i].gradient(by_factor);
      out.log_lengths[i] = slopes[0];
      out.log_periods[i] = slopes[1];
      const int top = spectrum.layout.top(i);
      by_table.middleCols(spectrum.layout.first(i), top) =
          dense::product(columns(by.by_left, i), factors_[i].rightCols(top));
    }
    if (source().learns_directions())
      out.directions = direction_gradient(spectrum.layout, spread, by_table);
    return out;
  }

 private:
  Matrix::ColsBlockXpr columns(Matrix& table, Index i) const {
    return table.middleCols(product_.layout.first(i), product_.layout.top(i));
  }

  double held() const {
    double variance = product_.interaction;
    for (const Matrix& factor : factors_) variance *= factor.trace();
    return variance;
  }

  void tabulate(const FactorLayout& layout) {
    std::vector<int> sizes = layout.top_degrees();
    for (auto i = static_cast<Index>(parts_.size()); i < layout.inputs(); ++i)
      parts_.emplace_back(source().law(i), sizes[i], kind_);
    for (int& size : sizes) ++size;
    const FactorLayout wider(sizes);
    product_ = {wider, Vector::Ones(wider.size()), Vector(layout.inputs())};
    factors_.resize(parts_.size());
    const Matrix responses = atoms().table(layout);
    const Matrix constants = atoms().constants();
    table_.resize(atoms().size(), wider.size());
    for (Index i = 0; i < layout.inputs(); ++i)
      columns(table_, i) << constants.col(i), responses.middleCols(layout.first(i), layout.top(i));
    none_.setZero(atoms().size(), layout.inputs());
  }

  Smoothness::Kind kind_;
  std::vector<Stationary> parts_;
  std::vector<Matrix> factors_;
  Spectrum product_{FactorLayout({}), {}, {}};
  Matrix table_;
  Matrix left_;
  Matrix none_;
};

}  // namespace

std::unique_ptr<SourceCovariance> Source::covariance(const Functional* first, Index count,
                                                     const Execution& execution) const {
  const Rows rows{*this, first, count, execution};
  if (smoothness) return std::make_unique<SmoothCovariance>(rows, smoothness->kind);
  if (terms && !learns_directions()) return std::make_unique<ListedCovariance>(rows, *terms);
  return std::make_unique<SpectrumCovariance>(rows);
}

}  // namespace bayeschaos
