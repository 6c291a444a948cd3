#include "kernels/gated.hpp"

#include <algorithm>

#include "basis/described.hpp"
#include "basis/encoding.hpp"
#include "kernels/chaos.hpp"
#include "kernels/kinds.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// (rows) For rows that are all values and slopes. A gate has no slope of its own.
Vector open_rows(const std::vector<Gate>& gates, const Rows& rows) {
  return all_open(gates, rows.t)(rows.place);
}

class GatedCovariance final : public Covariance {
 public:
  GatedCovariance(const std::vector<Gate>& gates, const Rows& rows,
                  std::unique_ptr<Covariance> inner)
      : gates_(gates), open_(open_rows(gates, rows)), inner_(std::move(inner)) {}

  Matrix among(const Execution& execution) const override {
    Matrix out = inner_->among(execution);
    dense::clear_upper(out);
    return open_.asDiagonal() * out * open_.asDiagonal();
  }

  Prediction with(const Rows& points) const override {
    const Prediction whole = inner_->with(points);
    const Vector open = all_open(gates_, points.t);
    return {open.asDiagonal() * whole.cross * open_.asDiagonal(),
            open.cwiseProduct(whole.variances)};
  }

  bool describe(Record& kernel) const override {
    std::vector<Record> gates;
    gates.reserve(gates_.size());
    for (const Gate& gate : gates_) gates.push_back(described(gate));
    return inner_->describe(kernel.records("gates", std::move(gates)).reals("open", open_));
  }

 private:
  const std::vector<Gate>& gates_;
  Vector open_;
  std::unique_ptr<Covariance> inner_;
};

class GatedWork final : public Contribution {
 public:
  GatedWork(const Vector& open, std::unique_ptr<Contribution> inner)
      : mask_(dense::product(open, open.transpose())), inner_(std::move(inner)) {}

  void add(const Vector& z, double variance, Sum& sum) override {
    whole_.reset(Vector::Zero(mask_.rows()));
    inner_->add(z, variance, whole_);
    whole_.densify();
    whole_.dense.array() *= mask_.array();
    sum.add(whole_.dense);
  }

  double pull_back(const Vector& z, Adjoint& adjoint, VectorRef by_z) override {
    by_whole_.lower = adjoint.lower.cwiseProduct(mask_);
    by_whole_.forget();
    return inner_->pull_back(z, by_whole_, by_z);
  }

 private:
  Matrix mask_;
  std::unique_ptr<Contribution> inner_;
  Sum whole_;
  Adjoint by_whole_;
};

std::shared_ptr<const Kernel> read_gated(Reader& in, const Inputs& inputs) {
  std::vector<Gate> gates;
  for (Index left = in.integer(1, 8); left > 0; --left) gates.push_back(read_gate(in, inputs));
  const std::string tag = in.text();
  require(tag == ChaosKernel::name || tag == "terms", "a regime holds a '", tag, "' kernel");
  return std::make_shared<GatedKernel>(std::move(gates), kind_named(tag)->read(in, inputs));
}

}  // namespace

Vector all_open(const std::vector<Gate>& gates, const Matrix& t) {
  Vector open = Vector::Ones(t.rows());
  for (const Gate& gate : gates) open.array() *= gate.open(t).array();
  return open;
}

bool GatedKernel::is_step() const { return inner_->tag() != ChaosKernel::name; }

// Each draw has gates of its own, so the mixture's mean holds all their terms side by side.
std::vector<Features> GatedKernel::features(const Rows& rows, Listing listing) const {
  const Features whole =
      inner_->features(rows, {std::min<Index>(listing.count, 150), listing.least})[0];
  require(whole.basis.orthonormal(), "a regime's kernel is not in the inputs themselves");
  std::vector<Combination> combinations;
  std::vector<Factor> factors;
  for (const Gate& gate : gates_) {
    Vector parts = gate.weights.cwiseAbs();
    if (gate.curvature.size() > 0)
      parts += (gate.curvature + gate.curvature.transpose()).rowwise().norm();
    factors.push_back({static_cast<int>(rows.inputs.size() + combinations.size()), 1});
    combinations.push_back({Law::normal(0, 1), parts, true, {}, 0, gate});
  }
  IndexSet terms(rows.inputs.size() + static_cast<Index>(gates_.size()));
  std::vector<double> stds{0};
  double rest = whole.rest;
  for (Index j = 0; j < whole.std.size(); ++j) {
    if (const double variance = std::pow(whole.std[j], 2); variance <= listing.least) {
      rest += variance;
      continue;
    }
    std::vector<Factor> term(whole.basis.terms()[j].begin(), whole.basis.terms()[j].end());
    term.insert(term.end(), factors.begin(), factors.end());
    terms.push_back(term);
    stds.push_back(whole.std[j]);
  }
  Features out{{rows.inputs, terms, std::move(combinations)},
               Vector::Map(stds.data(), terms.size())};
  out.rest = rest * (rows.t.rows() > 0 ? all_open(gates_, rows.t).mean() : 1);
  return {out};
}

std::unique_ptr<Covariance> GatedKernel::covariance(const Rows& rows) const {
  if (is_step() || !rows.others.empty()) return nullptr;
  return std::make_unique<GatedCovariance>(gates_, rows, inner_->covariance(rows));
}

void GatedKernel::write(Writer& out) const {
  out.integer(static_cast<Index>(gates_.size()));
  for (const Gate& gate : gates_) bayeschaos::write(out, gate);
  out.text(inner_->tag());
  inner_->write(out);
}

std::vector<Gate> Regime::gates(const DrawNumber* number) const {
  std::vector<Gate> all;
  for (const auto& [boundaries, positive] : sides) {
    const Gate gate =
        number != nullptr ? boundaries->draw(number->draw, number->count) : boundaries->central();
    all.push_back(positive ? gate : gate.opposite());
  }
  return all;
}

std::unique_ptr<Contribution> GatedPrior::contribution(const Data& data, const Rows& rows,
                                                       const Execution& execution) const {
  return std::make_unique<GatedWork>(open_rows(regime_.gates(), rows),
                                     inner_->contribution(data, rows, execution));
}

void GatedPrior::decode(const Vector& z, double variance, const DrawNumber* number,
                        Parts& parts) const {
  Parts whole;
  inner_->decode(z, variance, number, whole);
  parts.kernels.push_back(
      std::make_shared<GatedKernel>(regime_.gates(number), whole.kernels.at(0)));
}

KernelKind gated_kind() { return {GatedKernel::name, read_gated}; }

}  // namespace bayeschaos
