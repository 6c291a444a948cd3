#include "rows/readings.hpp"

#include <cmath>

#include "rows/responses.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/order.hpp"

namespace bayeschaos {
namespace {

// The sum over the ways to split `left`, after `blocks` blocks have been taken.
double partitions(const Warp& warp, const double* z, unsigned left, int blocks) {
  if (left == 0) return warp.derivative(z[0], blocks);
  const unsigned lowest = left & (~left + 1);
  double sum = 0;
  for (unsigned block = left; block > 0; block = (block - 1) & left) {
    if ((block & lowest) != 0) sum += z[block] * partitions(warp, z, left ^ block, blocks + 1);
  }
  return sum;
}

}  // namespace

int total_order(const Functional::Part& part) {
  int order = 0;
  for (const Action& action : part.actions) order += action.order;
  return order;
}

Readings::Readings(const Inputs& inputs, const std::vector<Functional>& functionals,
                   const Lattice& lattice, Random& random)
    : size_(static_cast<Index>(functionals.size())) {
  const Matrix normals = lattice.normals(random);
  const Points drawn = place_in_order(inputs, natural_order(inputs.size()), normals);
  for (Index k = 0; k < size_; ++k) {
    for (const Functional::Part& part : functionals[k].parts) {
      const Index nodes = is_average(part) ? lattice.size() : 1;
      for (Index node = 0; node < nodes; ++node)
        add(k, part, nodes, drawn.row(node), normals.row(node));
    }
  }
}

double Readings::Reading::of(const Warp& warp, const Vector& z) const {
  return weight * (all == 0 ? warp.physical(z[first]) : partitions(warp, z.data() + first, all, 0));
}

Vector Readings::of(const Warp& warp, const Vector& z) const {
  Vector sums = Vector::Zero(size_);
  for (const Reading& reading : readings_) sums[reading.functional] += reading.of(warp, z);
  return sums;
}

// A value has the warp's own slope. A derivative is a short polynomial, and is differenced.
Readings::Slopes Readings::slopes(const Warp& warp, Vector z) const {
  Slopes out{Vector(z.size()), std::vector<Index>(z.size())};
  for (const Reading& reading : readings_) {
    const double step =
        1e-4 *
        (!warp.curved() ? z.segment(reading.first, reading.all + 1).cwiseAbs().sum() + 1e-150 : 1);
    for (Index row = reading.first; row <= reading.first + reading.all; ++row) {
      out.owners[row] = reading.functional;
      out.weights[row] = reading.weight * warp.derivative(z[row], 1);
      if (reading.all == 0) continue;
      const double kept = z[row];
      z[row] = kept + step;
      const double ahead = reading.of(warp, z);
      z[row] = kept - step;
      out.weights[row] = (ahead - reading.of(warp, z)) / (2 * step);
      z[row] = kept;
    }
  }
  return out;
}

void Readings::add(Index functional, const Functional::Part& part, Index nodes, Vector x,
                   const Vector& normals) {
  require(total_order(part) <= max_order, "an output on another scale has derivatives up to order ",
          max_order, "; fit it on its own");
  std::vector<Index> inputs;
  for (Index i = 0; i < x.size(); ++i) {
    const Action& action = part.actions[i];
    if (action.kind != Action::Kind::over_law)
      x[i] = action.from + (action.to - action.from) * normal_cdf(normals[i]);
    inputs.insert(inputs.end(), action.order, i);
  }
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

}  // namespace bayeschaos
