#include <cmath>
#include <optional>
#include <utility>

#include "bayeschaos/posterior.hpp"
#include "functionals/responses.hpp"
#include "posterior/member_draws.hpp"
#include "posterior/model.hpp"
#include "support/message.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace bayeschaos {
namespace {

constexpr Index max_draws = 100'000;

// With random phases their variance is the same everywhere: `root` times its transpose.
Waves draw_waves(Index inputs, const Matrix& root, Random& random) {
  constexpr Index count = 8;
  Waves waves{std::sqrt(remainder_frequency_variance(inputs)) * random.normals(inputs, count),
              Eigen::RowVectorXd(count),
              {}};
  for (double& phase : waves.phases) phase = 2 * pi * random.uniform();
  waves.amplitudes =
      std::sqrt(2.0 / count) * dense::product(random.normals(count, root.cols()), root.transpose());
  return waves;
}

}  // namespace

std::vector<Function> Posterior::draw(Index count, Seed seed, const Execution& execution) const {
  require(count > 0 && count <= max_draws, "the number of draws must be from 1 to ", max_draws,
          ", not ", count);
  std::vector<std::vector<FunctionPart>> parts(count);
  Index stream = 0;
  for (const Group& group : model_->groups()) {
    // The outputs of a coregional fit take the same random numbers, and so the same joint draws.
    if (model_->study().options.coregional) stream = 0;
    // Draws are dealt to the members in a random order, so any leading few are a fair sample.
    const auto members = static_cast<Index>(group.members.size());
    const std::vector<Index> order = Random(seed, Stream::functions, stream++).permutation(members);
    parallel_for(std::min(members, count), execution, [&](Index turn) {
      const Member& member = group.members[order[turn]];
      Random random(seed, Stream::functions, stream + turn);
      const Index share = (count - turn + members - 1) / members;
      const MemberDraws draws(member, share, random);
      Random for_waves(seed, Stream::remainder, group.state.outputs[0] * members + turn);
      const double rough = std::sqrt(member.component->beyond_listed());
      for (Index k = 0; k < share; ++k) {
        parts[turn + k * members].push_back(
            {group.map, member.component->basis(), draws.coefficients(k).transpose(),
             rough > 0 ? draw_waves(inputs().size(), rough * draws.scale_root(k), for_waves)
                       : Waves{}});
      }
    });
    stream += members;
  }
  std::vector<Function> functions;
  functions.reserve(count);
  for (auto& function : parts) functions.emplace_back(std::move(function));
  return functions;
}

}  // namespace bayeschaos
