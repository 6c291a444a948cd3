#include <algorithm>
#include <cmath>

#include "bayeschaos/sampler.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

struct HalfChains {
  explicit HalfChains(const Matrix& trace) {
    require(trace.rows() >= 4 && trace.cols() > 0, "a chain needs at least 4 draws");
    const Index length = trace.rows() / 2;
    const auto n = static_cast<double>(length);
    centred.resize(length, 2 * trace.cols());
    centred << trace.topRows(length), trace.bottomRows(length);
    const Eigen::RowVectorXd means = centred.colwise().mean();
    centred.rowwise() -= means;
    const auto chains = static_cast<double>(means.size());
    within = centred.squaredNorm() / (chains * (n - 1));
    pooled = within * (n - 1) / n + (means.array() - means.mean()).square().sum() / (chains - 1);
  }

  double correlation(Index lag) const {
    const Index overlap = centred.rows() - lag;
    const double covariance =
        centred.topRows(overlap).cwiseProduct(centred.bottomRows(overlap)).sum() /
        static_cast<double>(centred.size());
    return lag == 0 ? 1 : 1 - (within - covariance) / pooled;
  }

  Matrix centred;
  double within;
  double pooled;
};

}  // namespace

double split_r_hat(const Matrix& trace) {
  const HalfChains halves(trace);
  return halves.within > 0 ? std::sqrt(halves.pooled / halves.within)
                           : std::numeric_limits<double>::infinity();
}

// Geyer's initial positive sequence.
double effective_size(const Matrix& trace) {
  const HalfChains halves(trace);
  if (!(halves.pooled > 0)) return 1;
  double time = -1;
  for (Index lag = 0; lag + 1 < halves.centred.rows(); lag += 2) {
    const double pair = halves.correlation(lag) + halves.correlation(lag + 1);
    if (pair <= 0) break;
    time += 2 * pair;
  }
  return static_cast<double>(halves.centred.size()) / std::max(time, 1.0);
}

}  // namespace bayeschaos
