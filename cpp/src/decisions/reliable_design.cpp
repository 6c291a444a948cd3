#include "decisions/reliable_design.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "decisions/planner.hpp"
#include "statistics/spikes.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index edge_points = 8;

Inputs some_inputs(const Inputs& inputs, const std::vector<Index>& chosen) {
  std::vector<std::pair<std::string, Law>> laws;
  for (const Index i : std::set<Index>(chosen.begin(), chosen.end()))
    laws.emplace_back(inputs.name(i), inputs.law(i));
  return Inputs(std::move(laws));
}

// Rows whose mean is near the weighted mean of all, chosen one at a time.
std::vector<Index> representative_rows(const Matrix& rows, const Vector& weights, Index count) {
  const Matrix centred = rows.rowwise() - weights.transpose() * rows / weights.sum();
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(rows.cols());
  Vector prices = -0.05 * (weights / weights.maxCoeff()).array().log();
  std::vector<Index> chosen(count);
  for (Index& row : chosen) {
    (dense::row_squares(centred.rowwise() + sum) + prices).minCoeff(&row);
    sum += centred.row(row);
    prices[row] += 0.3;
  }
  return chosen;
}

}  // namespace

ReliableDesign::ReliableDesign(const Posterior& posterior, const Target& target,
                               const std::vector<Process>& processes, std::vector<Side> sides,
                               Seed seed, const Execution& execution)
    : target_(target),
      processes_(processes),
      sides_(std::move(sides)),
      objective_(processes[0].averaged(target)),
      uncertain_(some_inputs(posterior.inputs(), target.averaged)),
      region_(posterior.inputs()),
      crashes_(posterior, posterior.failed()),
      minimiser_(posterior.model().problem().options.minimiser),
      seed_(seed),
      execution_(execution) {
  for (const Side& side : sides_) {
    if (limits_.empty() || limits_.back() != side.limit) limits_.push_back(side.limit);
  }
  Random random(seed, Stream::points);
  Points starts = region_.spread(4, random);
  starts.row(0).setZero();
  std::vector<Within> found(starts.rows());
  parallel_for(starts.rows(), execution,
               [&](Index k) { found[k] = settled(starts.row(k), 0, 2039, 3).found; });
  const auto beats = [](const Within& a, const Within& b) { return a.beats(b); };
  best_ = settled(std::min_element(found.begin(), found.end(), beats)->point, 0, 8191, 6);
}

// The design of x, with each row of u.
Points ReliableDesign::joined(const Vector& x, const Points& u) const {
  std::vector<Index> columns = target_.averaged;
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  Points all = x.transpose().replicate(u.rows(), 1);
  all(Eigen::indexing::all, columns) = u;
  return all;
}

Vector ReliableDesign::physical(const Vector& point) const {
  return region_.place(point.transpose()).transpose();
}

std::size_t ReliableDesign::process_of(std::size_t limit) const {
  const auto is_its = [&](const Side& side) { return side.limit == limit; };
  return std::find_if(sides_.begin(), sides_.end(), is_its)->process;
}

ReliableDesign::Excess ReliableDesign::excess(std::size_t limit, const Vector& means) const {
  Excess out{Vector::Constant(means.size(), -HUGE_VAL), Vector::Ones(means.size()), 0};
  for (const Side& side : sides_) {
    if (side.limit != limit) continue;
    const Eigen::ArrayXd own = side.sign * (means.array() - side.bound);
    out.signs = (own > out.values.array()).select(side.sign, out.signs);
    out.values = own.max(out.values.array());
  }
  return out;
}

ReliableDesign::Excess ReliableDesign::excess(std::size_t limit, const Vector& x,
                                              const Sample& sample) const {
  Excess out = excess(limit, processes_[process_of(limit)].mean(joined(x, sample.x), {1}));
  out.level = sample.levels(out.values, Vector{{target_.limits[limit].probability}})[0];
  return out;
}

std::vector<ReliableDesign::Sample> ReliableDesign::samples_at(const Vector& x, Index points,
                                                               Index stream) const {
  std::vector<Sample> samples;
  for (const std::size_t limit : limits_) {
    const Rising rising = [&](const Matrix& scores) {
      const Points u = at_scores(uncertain_, scores);
      return excess(limit, processes_[process_of(limit)].mean(joined(x, u), {1})).values;
    };
    const TailProposal proposal(uncertain_, 0, {rising},
                                {{HUGE_VAL, target_.limits[limit].probability}}, seed_, {1});
    Random random(seed_, Stream::statistics, stream);
    samples.push_back(proposal.sample(proposal.lattice(points), random));
  }
  return samples;
}

ReliableDesign::Edge ReliableDesign::edge_at(std::size_t limit, const Vector& x,
                                             const Sample& sample) const {
  const Excess found = excess(limit, x, sample);
  std::vector<Index> rows = falling_order(-(found.values.array() - found.level).abs());
  rows.resize(150);
  Matrix places(rows.size(), uncertain_.size() + 1);
  places << sample.u(rows, Eigen::indexing::all), 3 * found.signs(rows);
  std::vector<Index> chosen = representative_rows(places, sample.weights(rows), edge_points);
  for (Index& row : chosen) row = rows[row];
  Edge edge{process_of(limit), sample.x(chosen, Eigen::indexing::all),
            found.signs(chosen) / edge_points, 0};
  edge.bound =
      edge.weights.dot(processes_[edge.process].mean(joined(x, edge.u), {1})) - found.level;
  return edge;
}

Eigen::RowVectorXd ReliableDesign::features(const Edge& edge, const Vector& x) const {
  const ErrorDraws& errors = processes_[edge.process].errors;
  const Vector terms = errors.basis.design(joined(x, edge.u), {1}).transpose() * edge.weights;
  return Vector(errors.root.transpose() * terms).transpose();
}

Surface ReliableDesign::averaged(const Surface& surface, const Edge& edge) const {
  return {[this, at = surface.at, edge](const Vector& x, Vector& gradient) {
    const Points all = joined(x, edge.u);
    Vector own(x.size());
    double sum = -edge.bound;
    gradient.setZero();
    for (Index k = 0; k < all.rows(); ++k) {
      sum += edge.weights[k] * at(all.row(k), own);
      gradient += edge.weights[k] * own;
    }
    gradient(target_.averaged).setZero();
    return sum;
  }};
}

// `weights` are those of a draw of each process, or empty. `risk` is the share of the way to a
// certain crash that is allowed.
Within ReliableDesign::solved(const std::vector<Edge>& edges, const std::vector<Vector>& weights,
                              double caution, double risk, const Vector& start) const {
  std::vector<Surface> limits;
  for (const Edge& edge : edges) {
    const Process& process = processes_[edge.process];
    limits.push_back(averaged(surface_of(process, weights[edge.process]), edge));
    limits.back().std = [&](const Vector& x) {
      return std::sqrt(features(edge, x).squaredNorm() + process.errors.remainder);
    };
  }
  if (crashes_.any()) {
    const Points usual = at_scores(uncertain_, Matrix::Zero(1, uncertain_.size()));
    limits.push_back(averaged(surface_of(crashes_, region_, risk), {0, usual, Vector::Ones(1), 0}));
  }
  return least_within(surface_of(objective_, weights[0]), limits, caution, region_, start,
                      minimiser_);
}

// The edges of the design before are kept too, or it could swing between two.
ReliableDesign::Design ReliableDesign::settled(const Vector& start, double caution, Index points,
                                               int rounds) const {
  Design design{{start, 0, 0, {}}, {}, {}};
  double sampled_away = HUGE_VAL;
  for (int round = 0; round < rounds; ++round) {
    execution_.check();
    const Vector before = design.found.point;
    if (sampled_away > 0.3) {
      design.samples = samples_at(physical(before), points);
      sampled_away = 0;
    }
    std::vector<Edge> edges = std::exchange(design.edges, {});
    for (std::size_t k = 0; k < limits_.size(); ++k)
      design.edges.push_back(edge_at(limits_[k], physical(before), design.samples[k]));
    edges.insert(edges.begin(), design.edges.begin(), design.edges.end());
    design.found = solved(edges, std::vector<Vector>(processes_.size()), caution,
                          caution > 0 ? 0.025 : 0.5, before);
    const double step = (design.found.point - before).norm();
    if (step < 1e-4) break;
    sampled_away += step;
  }
  return design;
}

// The optima of draws. Some start elsewhere, since the fit may hide a better valley.
std::vector<Within> ReliableDesign::draws(Index count) const {
  std::vector<Within> found(count);
  parallel_for(count, execution_, [&](Index k) {
    Random random(seed_, Stream::points, k + 1);
    std::vector<Vector> weights;
    weights.reserve(processes_.size());
    for (const Process& process : processes_)
      weights.emplace_back(random.normals(process.rank(), 1));
    const double risk = random.uniform();
    found[k] = solved(best_.edges, weights, 0, risk, best_.found.point);
    if (k % 3 != 2) return;
    const Within other =
        solved(best_.edges, weights, 0, risk, region_.spread(1, random).transpose());
    if (other.beats(found[k])) found[k] = other;
  });
  return found;
}

double ReliableDesign::reach() const {
  double farthest = 0;
  for (const Limit& limit : target_.limits)
    farthest = std::max(farthest, -normal_quantile(limit.probability));
  return farthest;
}

// Fresh samples put their own error in the interval. The remainder is taken to be the same all
// along an edge.
Estimate ReliableDesign::probabilities(const Vector& x) const {
  constexpr Index sets = 8;
  const Index count = objective_.rank();
  Matrix p = Matrix::Zero(count, static_cast<Index>(target_.limits.size()));
  parallel_for(sets, execution_, [&](Index set) {
    Random random(seed_, Stream::remainder, set);
    const std::vector<Sample> samples = samples_at(x, 4093, set + 1);
    const auto own = Eigen::seq(set, count - 1, sets);
    for (std::size_t k = 0; k < limits_.size(); ++k) {
      const Process& process = processes_[process_of(limits_[k])];
      const Points all = joined(x, samples[k].x);
      const Matrix errors = std::sqrt(count) * process.errors.root(Eigen::indexing::all, own);
      const Matrix values =
          process.errors.basis.evaluate(errors, all, {1}).colwise() + process.mean(all, {1});
      for (Index draw = 0; draw < values.cols(); ++draw) {
        const double remainder = std::sqrt(process.errors.remainder) * random.normal();
        const Vector beyond = excess(limits_[k], values.col(draw).array() + remainder).values;
        p(own[draw], static_cast<Index>(limits_[k])) =
            (beyond.array() > 0).select(samples[k].weights, 0).sum();
      }
    }
  });
  return with_medians(Estimate(Matrix(p.cwiseMin(1)), Range{0, 1}));
}

Optimum ReliableDesign::optimum() const {
  const Design safe = settled(best_.found.point, 2, 8191, 4);
  const Design& design = safe.found.excess == 0 ? safe : best_;
  const std::vector<Within> found = draws(48);
  const double sign = target_.negated ? -1 : 1;
  Points x(found.size() + 1, region_.inputs().size());
  Vector values(found.size());
  for (Index k = 0; k < values.size(); ++k) {
    x.row(k + 1) = physical(found[k].point);
    values[k] = sign * found[k].value;
  }
  x.row(0) = physical(design.found.point);
  x(Eigen::indexing::all, target_.averaged).setConstant(std::nan(""));
  return {x.row(0),
          sign * design.found.value,
          Estimate(x.bottomRows(values.size())),
          Estimate(Matrix(values)),
          safe.found.excess == 0,
          true,
          probabilities(physical(design.found.point))};
}

// An error moves an optimum's value as it moves the Lagrangian there. The edges are known only as
// well as the fit is, so every point that might be on one counts a little too.
ErrorRows ReliableDesign::error_rows() const {
  constexpr Index count = 18;
  ErrorRows out{{}, Points(0, region_.inputs().size())};
  for (const Process& process : processes_) out.rows.emplace_back(0, process.rank());
  const auto add = [&](std::size_t process, const Matrix& rows) {
    out.rows[process] = dense::stacked(out.rows[process], rows);
  };
  Vector prices = Vector::Zero(static_cast<Index>(limits_.size()));
  for (const Within& draw : draws(count)) {
    const Vector x = physical(draw.point);
    add(0, objective_.at(x.transpose()).features);
    for (Index k = 0; k < prices.size(); ++k) {
      const Edge& edge = best_.edges[k];
      add(edge.process, draw.multipliers[k] * features(edge, x));
      prices[k] += draw.multipliers[k] * draw.multipliers[k];
      if (draw.multipliers[k] > 0) out.hints = dense::stacked(out.hints, joined(x, edge.u));
    }
  }
  const Vector x = physical(best_.found.point);
  for (Index k = 0; k < prices.size(); ++k) {
    const Sample& sample = best_.samples[k];
    const std::size_t process = process_of(limits_[k]);
    const std::vector<Index> rows = thin(sample.x.rows(), 1021);
    const Points all = joined(x, sample.x(rows, Eigen::indexing::all));
    const Matrix errors = processes_[process].at(all, execution_).features;
    const Excess found = excess(limits_[k], x, sample);
    const Eigen::ArrayXd gaps = found.values(rows).array() - found.level;
    const Eigen::ArrayXd weights =
        sample.weights(rows) *
        edge_density(gaps, edge_width(gaps, errors, processes_[process].errors.remainder));
    const Vector shares = (0.3 * prices[k] * weights / (weights.sum() + least_gain)).sqrt();
    add(process, shares.asDiagonal() * errors);
  }
  out.hints = dense::stacked(Points(x.transpose()), out.hints);
  return out;
}

}  // namespace bayeschaos
