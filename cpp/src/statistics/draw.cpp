#include <cmath>
#include <optional>
#include <utility>

#include "basis/bumps.hpp"
#include "bayeschaos/posterior.hpp"
#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "rows/responses.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_draws = 100'000;

// Cosines with random phases have the same variance everywhere, and the correlation that their
// frequencies' law gives. `root` is of the columns' covariance.
void add_waves(const Matrix& frequencies, const Matrix& root, Random& random, Waves& waves) {
  const Index count = frequencies.cols();
  const Index before = waves.phases.size();
  waves.frequencies.conservativeResize(frequencies.rows(), before + count);
  waves.frequencies.rightCols(count) = frequencies;
  waves.phases.conservativeResize(before + count);
  for (double& phase : waves.phases.tail(count)) phase = 2 * pi * random.uniform();
  waves.amplitudes.conservativeResize(before + count, root.rows());
  waves.amplitudes.bottomRows(count) =
      std::sqrt(2.0 / static_cast<double>(count)) *
      dense::product(random.normals(count, root.cols()), root.transpose());
}

// What a local kernel has between its bumps' centres: a draw of it, less the bumps that interpolate
// that draw.
void add_local_rest(const Component::LoadedPiece& share, const Matrix& root, Random& random,
                    FunctionPart& part) {
  constexpr Index count = 24;
  const Features& features = share.piece->features;
  const Bumps& bumps = features.basis.bumps()[0];
  Matrix own =
      bumps.lengths.cwiseInverse().asDiagonal() * random.normals(bumps.lengths.size(), count);
  Vector sizes(count);
  // The narrower widths are small, but leave the most between the centres, so each has its third.
  for (Index k = 0; k < count; ++k) {
    own.col(k) *= std::sqrt(bump_precisions[k % 3]);
    sizes[k] = share.loading * std::sqrt(3 * bumps.weights[k % 3] * features.local_variance);
  }
  Matrix frequencies = Matrix::Zero(part.basis.inputs().size(), count);
  frequencies(bumps.coordinates, Eigen::indexing::all) = own;
  add_waves(frequencies, root, random, part.waves);
  part.waves.amplitudes.bottomRows(count).array().colwise() *= sizes.array();
  const Matrix cosines =
      (dense::product(bumps.centres, own).rowwise() + part.waves.phases.tail(count)).array().cos();
  const Matrix at_centres = dense::product(cosines, part.waves.amplitudes.bottomRows(count));
  part.coefficients(share.places, Eigen::indexing::all) -= features.coefficients(
      dense::product(features.root->bottomRows(bumps.size()).transpose(), at_centres));
}

// With all that the basis leaves out.
FunctionPart whole_draw(const Member& member, const MemberDraws& draws, Index k, Random& random) {
  constexpr Index quick_waves = 8;
  const Component& component = *member.component;
  FunctionPart part{member.map, component.basis(), draws.coefficients(k).transpose(), {}};
  double white = component.rest();
  for (const Component::LoadedPiece& share : component.shares()) {
    if (share.piece->features.local_variance == 0) continue;
    white -= share.loading * share.loading * share.piece->features.rest;
    add_local_rest(share, draws.scale_root(k), random, part);
  }
  const Index inputs = part.basis.inputs().size();
  if (white > 0)
    add_waves(std::sqrt(remainder_frequency_variance(inputs)) * random.normals(inputs, quick_waves),
              std::sqrt(white) * draws.scale_root(k), random, part.waves);
  return part;
}

}  // namespace

std::vector<Function> Posterior::draw(Index count, Seed seed, const Execution& execution) const {
  require(count > 0 && count <= max_draws, "the number of draws must be from 1 to ", max_draws,
          ", not ", count);
  std::vector<std::vector<FunctionPart>> parts(count);
  Index stream = 0;
  for (const Group& group : model_->groups()) {
    // The outputs of a coregional fit take the same random numbers, and so the same joint draws.
    if (model_->latent().problem().options.coregional) stream = 0;
    // Draws are dealt to the members in a random order, so any leading few are a fair sample.
    const auto members = static_cast<Index>(group.members.size());
    const std::vector<Index> order = Random(seed, Stream::functions, stream++).permutation(members);
    parallel_for(std::min(members, count), execution, [&](Index turn) {
      const Member& member = group.members[order[turn]];
      Random random(seed, Stream::functions, stream + turn);
      const Index share = (count - turn + members - 1) / members;
      const MemberDraws draws(member, share, random);
      Random for_waves(seed, Stream::remainder, group.state.outputs[0] * members + turn);
      for (Index k = 0; k < share; ++k)
        parts[turn + k * members].push_back(whole_draw(member, draws, k, for_waves));
    });
    stream += members;
  }
  std::vector<Function> functions;
  functions.reserve(count);
  Random for_rest(seed, Stream::unseen);
  for (auto& own : parts)
    functions.push_back(model_->mixed(Function(std::move(own)), for_rest.normal()));
  return functions;
}

}  // namespace bayeschaos
