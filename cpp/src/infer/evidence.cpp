#include "infer/evidence.hpp"

#include <algorithm>

#include "solve/censoring.hpp"
#include "support/normal.hpp"

namespace bayeschaos {
namespace {

std::vector<const Rows*> rows_in(const Structure& structure) {
  std::vector<const Rows*> rows;
  rows.reserve(structure.groups.size());
  for (const GroupStructure& group : structure.groups) rows.push_back(&group.data->rows);
  return rows;
}

Marginal::Options marginal_options(const Structure& structure) {
  const GroupStructure& group = structure.groups[0];
  const Training& training = *group.training;
  const Vector& known = training.standard.known_variance;
  const bool given = training.subject.problem.options.prior.has_value();
  // A vague prior of the user's would make the floor far larger than the noise.
  const bool noisy =
      training.runs.learns_noise && group.data->rows.size() == group.data->sites.size();
  const bool equal_noise =
      !training.runs.learns_noise || (given && group.data->sites.repeats.maxCoeff() == 1);
  return {given && noisy ? 0 : dense::rounding_floor(structure.rows()),
          group.data->rows.size() == group.data->sites.size() && equal_noise &&
              (given || !training.subject.belief) && known.minCoeff() == known.maxCoeff() &&
              (known[0] == 0 || !group.family)};
}

// (repeats) The squares of the scatter in units of the noise, as a mean over the outputs.
Vector pure_errors(const Seen& seen, const Vector& variances) {
  return dense::row_squares(seen.deviations).cwiseQuotient(variances) /
         static_cast<double>(seen.deviations.cols());
}

}  // namespace

Evidence::Evidence(Structure structure, const Execution& execution)
    : structure_(std::move(structure)),
      layout_(structure_.layout()),
      execution_(execution),
      chain_(rows_in(structure_)),
      groups_(structure_.groups.size()),
      marginal_(marginal_options(structure_)) {
  for (std::size_t q = 0; q < groups_.size(); ++q) {
    const GroupStructure& group = structure_.groups[q];
    Work& work = groups_[q];
    work.seen = group.training->standard;
    censored_.append(group.data->censored, chain_.starts[q]);
    for (std::size_t k = 0; k < group.slots.size(); ++k) {
      const Slot& slot = group.slots[k];
      const Rows& rows = slot.shared() ? chain_.onwards[q] : group.data->rows;
      work.contributions.push_back(
          slot.prior ? slot.prior->contribution(*group.data, rows, execution) : nullptr);
      if (slot.role == Role::loadings) work.loadings_place = layout_.places[q][k];
      if (slot.role != Role::warp) continue;
      work.warp = dynamic_cast<const WarpPrior*>(slot.prior.get());
      work.warp_place = layout_.places[q][k];
    }
  }
}

bool Evidence::add_group(std::size_t q, const Vector& z) {
  const GroupStructure& group = structure_.groups[q];
  Work& work = groups_[q];
  if (work.warp != nullptr) {
    std::optional<Seen> seen =
        work.warp->apply(z.segment(work.warp_place.first, work.warp_place.size), *group.data,
                         group.training->relative);
    if (!seen) return false;
    work.seen = std::move(*seen);
  }
  work.own.reset(work.seen.known_variance);
  if (coregional()) work.shared.reset(Vector::Zero(chain_.onwards[q].size()));
  work.variances = structure_.variances(layout_, q, z);
  for (Index k = 0; k < work.variances.size(); ++k) {
    const Structure::Place place = layout_.places[q][k];
    const bool shared = coregional() && group.slots[k].shared();
    if (work.contributions[k])
      work.contributions[k]->add(z.segment(place.first, place.size), work.variances[k],
                                 shared ? work.shared : work.own);
  }
  return true;
}

Vector Evidence::row_loadings(std::size_t c, const Vector& z) const {
  std::vector<Vector> loadings;
  loadings.reserve(groups_.size());
  for (const Work& work : groups_)
    loadings.emplace_back(z.segment(work.loadings_place.first, work.loadings_place.size));
  return chain_.by_row(static_cast<Index>(c), chain_.loadings_on(static_cast<Index>(c), loadings));
}

// The outputs of a coregional fit, into one sum.
void Evidence::join(const Vector& z) {
  whole_.reset(Vector::Zero(chain_.size()));
  whole_.densify();
  for (std::size_t q = 0; q < groups_.size(); ++q) {
    Work& work = groups_[q];
    const Index first = chain_.starts[q];
    const Index size = work.own.diagonal.size();
    const Vector loadings = row_loadings(q, z);
    work.own.densify();
    work.shared.densify();
    work.shared.dense.diagonal() += work.shared.diagonal;
    whole_.dense.block(first, first, size, size) += work.own.dense;
    whole_.diagonal.segment(first, size) = work.own.diagonal;
    whole_.dense.bottomRightCorner(loadings.size(), loadings.size()) +=
        loadings.asDiagonal() * work.shared.dense * loadings.asDiagonal();
  }
}

// The reverse, which also gives the gradient in the loadings.
void Evidence::split(const Vector& z, Vector& gradient) {
  for (std::size_t c = 0; c < groups_.size(); ++c) {
    Work& work = groups_[c];
    const Index first = chain_.starts[c];
    const Index size = work.own.diagonal.size();
    const Vector loadings = row_loadings(c, z);
    const auto corner = by_whole_.lower.bottomRightCorner(loadings.size(), loadings.size());
    work.by_own.lower = corner.topLeftCorner(size, size);
    work.by_own.residuals = by_whole_.residuals.middleRows(first, size);
    work.by_shared.lower = loadings.asDiagonal() * corner * loadings.asDiagonal();
    for (Adjoint* adjoint : {&work.by_own, &work.by_shared}) {
      adjoint->diagonal = adjoint->lower.diagonal();
      adjoint->forget();
    }
    const Matrix products = corner.cwiseProduct(work.shared.dense);
    const Vector by_loadings = products * loadings + products.transpose() * loadings;
    for (std::size_t q = c + 1; q < groups_.size(); ++q)
      gradient[groups_[q].loadings_place.first + static_cast<Index>(c)] +=
          by_loadings.segment(chain_.starts[q] - first, chain_.size(static_cast<Index>(q))).sum();
  }
}

// What was seen is cheap to warp, so it is differenced.
double Evidence::warp_slope(std::size_t q, const Vector& z, Index coordinate) const {
  constexpr double step = 1e-5;
  const GroupStructure& group = structure_.groups[q];
  const Work& work = groups_[q];
  const Vector here = z.segment(work.warp_place.first, work.warp_place.size);
  const Vector shift = step * Vector::Unit(here.size(), coordinate);
  const std::optional<Seen> ahead =
      work.warp->apply(here + shift, *group.data, group.training->relative);
  const std::optional<Seen> behind =
      work.warp->apply(here - shift, *group.data, group.training->relative);
  if (!ahead || !behind) return std::nan("");
  double change = (work.own.gain.asDiagonal() * work.by_own.residuals)
                      .cwiseProduct(ahead->values - behind->values)
                      .sum() +
                  work.by_own.diagonal.dot(ahead->known_variance - behind->known_variance) +
                  ahead->log_stretch - behind->log_stretch;
  if (work.seen.deviations.rows() > 0)
    change += precision_ / 2 *
              (pure_errors(*ahead, work.own.repeat_variance) -
               pure_errors(*behind, work.own.repeat_variance))
                  .sum();
  return change / (2 * step);
}

void Evidence::pull_back(std::size_t q, const Vector& z, Vector& gradient) {
  const GroupStructure& group = structure_.groups[q];
  Work& work = groups_[q];
  work.by_own.log_gain = work.by_own.residuals.col(0)
                             .cwiseProduct(work.own.gain)
                             .cwiseProduct(work.seen.values.col(0));
  if (work.seen.deviations.rows() > 0)
    work.by_own.log_repeat_variance =
        (group.data->sites.pure_error.freedom -
         precision_ * pure_errors(work.seen, work.own.repeat_variance)) /
        2;
  Vector by_variances = Vector::Zero(work.variances.size());
  double by_amplitude = 0;
  double amplitude = 0;
  for (Index k = 0; k < by_variances.size(); ++k) {
    const Structure::Place place = layout_.places[q][k];
    const bool shared = coregional() && group.slots[k].shared();
    const bool fixed = place.weight < 0 && place.size == 0 && !group.slots[k].weighted();
    if (work.contributions[k] && !fixed)
      by_variances[k] = work.contributions[k]->pull_back(z.segment(place.first, place.size),
                                                         shared ? work.by_shared : work.by_own,
                                                         gradient.segment(place.first, place.size));
    if (!group.slots[k].weighted()) continue;
    by_amplitude += by_variances[k];
    amplitude += work.variances[k];
  }
  for (Index k = 0; k < by_variances.size(); ++k) {
    const Slot& slot = group.slots[k];
    const Index weight = layout_.places[q][k].weight;
    // Raising one kernel's weight lowers the shares of all.
    if (slot.weighted()) by_variances[k] -= by_amplitude * work.variances[k] / amplitude;
    if (weight >= 0)
      gradient[weight] += slot.weight.slope(z[weight]) *
                          (slot.role == Role::amplitude ? by_amplitude : by_variances[k]);
  }
  for (Index k = 0; work.warp != nullptr && k < work.warp_place.size; ++k) {
    if (k != WarpPrior::reach) gradient[work.warp_place.first + k] += warp_slope(q, z, k);
  }
}

double Evidence::energy(const Vector& z, Vector& gradient) {
  execution_.check();
  gradient = z;
  // Much further out than the prior reaches, variances overflow.
  if (!(z.array().abs() < 40).all()) return HUGE_VAL;
  Matrix residuals(chain_.size(), groups_[0].seen.values.cols());
  double value = 0;
  double misfit = 0;
  double count = 0;
  for (std::size_t q = 0; q < groups_.size(); ++q) {
    if (!add_group(q, z)) return HUGE_VAL;
    const Work& work = groups_[q];
    residuals.middleRows(chain_.starts[q], work.own.gain.size()) =
        (work.own.gain.asDiagonal() * work.seen.values).colwise() - work.own.mean;
    value += work.own.energy + work.seen.log_stretch;
    count += structure_.groups[q].data->count();
    if (work.seen.deviations.rows() == 0) continue;
    value += structure_.groups[q].data->sites.pure_error.freedom.dot(
                 work.own.repeat_variance.array().log().matrix()) /
             2;
    misfit += pure_errors(work.seen, work.own.repeat_variance).sum();
  }
  if (coregional()) join(z);
  Sum& sum = coregional() ? whole_ : groups_[0].own;
  if (!censored_.rows.empty()) {
    sum.densify();
    Matrix covariance = sum.dense;
    covariance.diagonal() += sum.diagonal;
    const std::optional<StandIns> stand_ins =
        stand_ins_for(censored_, covariance, residuals.col(0));
    if (!stand_ins) return HUGE_VAL;
    residuals.col(0) += stand_ins->shifts;
    sum.diagonal += stand_ins->variances;
    value += stand_ins->energy;
  }
  if (!marginal_.factor(sum, residuals)) return HUGE_VAL;
  misfit += marginal_.misfit();
  value += marginal_.log_determinant() / 2;
  if (structure_.groups[0].relative) {
    const double freedom = scale_freedom(count);
    precision_ = freedom / (misfit + 1);
    value += freedom / 2 * std::log(pi * (misfit + 1)) - log_gamma(freedom / 2);
  } else {
    value += (misfit + count * std::log(2 * pi)) / 2;
  }
  marginal_.differentiate(precision_, coregional() ? by_whole_ : groups_[0].by_own);
  Vector by_z = Vector::Zero(z.size());
  if (coregional()) split(z, by_z);
  for (std::size_t q = 0; q < groups_.size(); ++q) pull_back(q, z, by_z);
  if (!std::isfinite(value) || !by_z.allFinite()) return HUGE_VAL;
  const double weight = structure_.groups[0].training->sample->weight;
  gradient += weight * by_z;
  value = weight * value + z.squaredNorm() / 2;
  for (std::size_t q = 0; q < groups_.size(); ++q) {
    for (std::size_t k = 0; k < groups_[q].contributions.size(); ++k) {
      const Structure::Place place = layout_.places[q][k];
      if (const auto& prior = structure_.groups[q].slots[k].prior; place.size > 0)
        value += prior->penalty(z.segment(place.first, place.size),
                                gradient.segment(place.first, place.size));
    }
  }
  return value;
}

// With a = inverse(K) r, a miss is a over the diagonal of inverse(K), and the adjoint holds both.
Evidence::Misses Evidence::misses(std::size_t group) const {
  const Adjoint& by = groups_[group].by_own;
  const Index sites = structure_.groups[group].data->sites.size();
  const Eigen::ArrayXd squares = dense::row_squares(by.residuals.topRows(sites)) *
                                 static_cast<double>(by.residuals.cols()) / precision_ / precision_;
  const Eigen::ArrayXd precisions =
      (2 * by.diagonal.head(sites).array() + precision_ * squares).max(1e-300);
  return {squares.sqrt() / precisions, (precision_ * squares / precisions).sqrt()};
}

Component Evidence::component(std::size_t group, const Vector& z) const {
  std::vector<Parts> parts = structure_.decode(z);
  std::vector<Given> outputs;
  outputs.reserve(groups_.size());
  for (std::size_t q = 0; q < groups_.size(); ++q)
    outputs.emplace_back(std::move(parts[q]), structure_.groups[q].data, groups_[q].seen);
  return {solve(std::move(outputs), false, {1}), static_cast<Index>(group)};
}

Objective energy_of(const Structure& structure, const Execution& execution) {
  return [evidence = std::make_shared<Evidence>(structure, execution)](
             const Vector& z, Vector& gradient) { return evidence->energy(z, gradient); };
}

}  // namespace bayeschaos
