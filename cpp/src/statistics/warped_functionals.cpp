// Averages become sums over a random lattice, and derivatives follow by Faa di Bruno's formula. As
// in probe.hpp, the posterior median shows a lattice's error, and each draw is corrected by it.
#include "statistics/warped_functionals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "functionals/atoms.hpp"
#include "functionals/responses.hpp"
#include "posterior/member_draws.hpp"
#include "statistics/lattice.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr std::size_t max_order = 4;

// A derivative at a point needs z's in every subset of its inputs: 2^order rows, from `first`.
struct Reading {
  Index functional;
  double weight;
  Index first;
  unsigned all;  // The bits of the whole set.
};

class Readings {
 public:
  Readings(const Inputs& inputs, const std::vector<Functional>& functionals, const Lattice& lattice,
           Random& random)
      : size_(static_cast<Index>(functionals.size())) {
    const Matrix normals = lattice.normals(random);
    const Points drawn = place_in_order(inputs, natural_order(inputs.size()), normals);
    for (Index k = 0; k < size_; ++k) {
      for (const Functional::Part& part : functionals[k].parts) {
        const Index nodes = averages(part) ? lattice.size() : 1;
        for (Index node = 0; node < nodes; ++node)
          add(k, part, nodes, drawn.row(node), normals.row(node));
      }
    }
  }

  static bool averages(const Functional::Part& part) {
    return std::any_of(part.actions.begin(), part.actions.end(),
                       [](const Action& a) { return a.kind != Action::Kind::at; });
  }

  const std::vector<Functional>& rows() const { return rows_; }

  // (functionals) From the rows of z.
  Vector of(const Warp& warp, const Vector& z) const {
    Vector sums = Vector::Zero(size_);
    for (const Reading& reading : readings_) {
      const double* own = z.data() + reading.first;
      sums[reading.functional] +=
          reading.weight *
          (reading.all == 0 ? warp.physical(own[0]) : partitions(warp, own, reading.all, 0));
    }
    return sums;
  }

 private:
  void add(Index functional, const Functional::Part& part, Index nodes, Vector x,
           const Vector& normals) {
    std::vector<Index> inputs;
    for (Index i = 0; i < x.size(); ++i) {
      const Action& action = part.actions[i];
      if (action.kind != Action::Kind::over_law)
        x[i] = action.from + (action.to - action.from) * normal_cdf(normals[i]);
      inputs.insert(inputs.end(), action.order, i);
    }
    require(inputs.size() <= max_order, "an output on another scale has derivatives up to order ",
            max_order, "; fit it on its own");
    const unsigned all = (1U << inputs.size()) - 1;
    readings_.push_back({functional, part.weight / static_cast<double>(nodes),
                         static_cast<Index>(rows_.size()), all});
    for (unsigned subset = 0; subset <= all; ++subset) {
      std::vector<Index> chosen;
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        if (((subset >> k) & 1U) != 0) chosen.push_back(inputs[k]);
      }
      rows_.push_back(Functional::derivative(x, chosen));
    }
  }

  // The sum over the ways to split `left`, after `blocks` blocks have been taken.
  static double partitions(const Warp& warp, const double* z, unsigned left, int blocks) {
    if (left == 0) return warp.derivative(z[0], blocks);
    const unsigned lowest = left & (~left + 1);
    double sum = 0;
    for (unsigned block = left; block > 0; block = (block - 1) & left) {
      if ((block & lowest) != 0) sum += z[block] * partitions(warp, z, left ^ block, blocks + 1);
    }
    return sum;
  }

  Index size_;
  std::vector<Reading> readings_;
  std::vector<Functional> rows_;
};

// (rows, columns) In blocks, since the rows may be many.
Matrix applied(const Basis& basis, const Matrix& coefficients,
               const std::vector<Functional>& rows) {
  Matrix out(rows.size(), coefficients.cols());
  parallel_ranges(out.rows(), 1024, {1}, [&](Index first, Index count) {
    out.middleRows(first, count) = dense::product(
        design_of(basis, {rows.begin() + first, rows.begin() + first + count}, {1}), coefficients);
  });
  return out;
}

}  // namespace

WarpedDraws warped_functionals(const Model& model, Index output,
                               const std::vector<Functional>& functionals, Index count,
                               const Execution& execution) {
  const Inputs& inputs = model.study().inputs;
  const Group& group = model.locate(output).first;
  const Polynomial median = model.mean_function().polynomial(output);
  Index averages = 0;
  for (const Functional& functional : functionals)
    averages += std::count_if(functional.parts.begin(), functional.parts.end(), Readings::averages);
  require(averages <= 500, "an output on another scale takes 500 averages at a time, not ",
          averages);
  const Lattice lattice(std::min<Index>(10'000 / (averages + 1), 2039), inputs.size());
  const auto members = static_cast<Index>(group.members.size());
  const Index sets = std::max<Index>(members, 16);
  Matrix draws(functionals.size(), count);
  Matrix of_median(functionals.size(), sets);
  parallel_for(sets, execution, [&](Index set) {
    Random random(model.study().options.seed, Stream::statistics, output * sets + set);
    const Readings readings(inputs, functionals, lattice, random);
    const Member& member = group.members[set % members];
    const Index first = first_draw(set, sets, count);
    const Index share = first_draw(set + 1, sets, count) - first;
    const MemberDraws own(member, share, random);
    Matrix coefficients(member.component->basis().size(), share);
    for (Index d = 0; d < share; ++d)
      coefficients.col(d) = group.map->loadings(0, 0) * own.coefficients(d).transpose();
    coefficients.row(0).array() += group.map->offset[0];
    const Matrix z = applied(member.component->basis(), coefficients, readings.rows());
    const Vector rough =
        Vector::NullaryExpr(
            z.rows(),
            [&](Index row) { return std::sqrt(roughness(inputs, readings.rows()[row])); }) *
        std::sqrt(member.component->beyond_listed()) * group.map->loadings(0, 0);
    of_median.col(set) =
        readings.of(median.warp, applied(median.basis, median.coefficients, readings.rows()));
    for (Index d = 0; d < share; ++d) {
      const Vector remainder =
          own.scale_root(d)(0, 0) * rough.cwiseProduct(random.normals(z.rows(), 1));
      draws.col(first + d) = readings.of(median.warp, z.col(d) + remainder) - of_median.col(set);
    }
  });
  const Vector value = of_median.rowwise().mean();
  const Matrix departures = (of_median.colwise() - value) / std::sqrt(sets * (sets - 1));
  draws += dense::product(
      departures, Random(model.study().options.seed, Stream::points, output).normals(sets, count));
  return {value, draws.colwise() + value};
}

}  // namespace bayeschaos
