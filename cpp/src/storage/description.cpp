// The predictor, and the members of its mixtures, as records.
#include "bayeschaos/description.hpp"

#include <algorithm>

#include "basis/described.hpp"
#include "bayeschaos/posterior.hpp"
#include "posterior/model.hpp"
#include "posterior/shortlist.hpp"
#include "posterior/spread.hpp"
#include "solve/kernel_factor.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

// Past this many numbers, a member's covariance is described by draws.
constexpr Index most_exact_numbers = 700'000;

Record warp_record(const Warp& warp) {
  const auto end = [&](double u) {
    return warp.power == 0 ? u : std::expm1(warp.power * u) / warp.power;
  };
  return Record()
      .whole("kind", static_cast<Index>(warp.kind))
      .real("origin", warp.origin)
      .real("size", warp.size)
      .real("power", warp.power)
      .real("least", end(warp.lowest))
      .real("most", end(warp.highest))
      .real("lowest", warp.bounds.lowest)
      .real("highest", warp.bounds.highest)
      .whole("periodic", warp.periodic ? 1 : 0)
      .whole("identity", warp.identity() ? 1 : 0);
}

std::vector<Record> warp_records(const std::vector<Warp>& warps) {
  std::vector<Record> all(warps.size());
  std::transform(warps.begin(), warps.end(), all.begin(), warp_record);
  return all;
}

Record map_record(const OutputMap& map) {
  std::vector<Record> warps =
      warp_records(map.scale.warped() ? map.scale.warps : std::vector{Warp()});
  return Record()
      .whole("columns", map.loadings.rows())
      .reals("loadings", map.loadings.transpose())
      .reals("offsets", map.scale.offset)
      .records("warps", std::move(warps));
}

Record input_record(const Law& law) {
  return Record()
      .records("stretch", {described(law)})
      .real("lowest", law.shape().admitted().lowest)
      .real("highest", law.shape().admitted().highest)
      .reals("atoms", law.only_atoms() ? law.definition().points : Vector());
}

// Of its outputs at these places, which are numbered so among those that are described.
Record field_record(const Model& model, const Field& whole, const std::vector<Index>& places,
                    const std::vector<Index>& numbers) {
  const Field field = whole.only(places);
  Matrix errors = whole.shapes;
  if (whole.error_shapes.size() > 0) errors.rightCols(whole.scores()) = whole.error_shapes;
  std::vector<Warp> warps;
  warps.reserve(field.outputs.size());
  for (const Index output : field.outputs) warps.push_back(model.warps()[output]);
  const auto like_first = [&](const Warp& warp) {
    return warp.bounds.lowest == warps[0].bounds.lowest &&
           warp.bounds.highest == warps[0].bounds.highest;
  };
  if (std::all_of(warps.begin(), warps.end(), like_first)) warps.resize(1);
  Record out;
  out.wholes("outputs", numbers)
      .whole("first", field.first)
      .whole("timings", field.timings())
      .whole("scores", field.scores())
      .whole("leading", std::max<Index>(field.alone, 1))
      .whole("logarithm", field.logarithm ? 1 : 0)
      .reals("shapes", field.shapes)
      .reals("errors", field.alignment ? errors : Matrix(errors(places, Eigen::indexing::all)))
      .reals("rest", field.rest)
      .reals("lowest", field.lowest)
      .reals("highest", field.highest)
      .records("warps", warp_records(warps));
  if (const std::optional<Alignment>& alignment = field.alignment)
    out.reals("positions", field.positions)
        .reals("nodes", alignment->axis.nodes())
        .reals("blur", field.blur)
        .reals("knots", alignment->knots)
        .reals("paces", alignment->paces);
  return out;
}

// (61) How many standard deviations out a 95% interval ends, for each 0.05 of unevenness.
Vector reach_table() {
  const Vector unevenness = Vector::LinSpaced(61, 0, 3);
  return Estimate(Estimate::Warped{0 * unevenness, Vector::Ones(61), {Warp()}, unevenness})
      .interval()
      .high;
}

Vector scales_of(const Group& group, const Member& member) {
  const Eigen::RowVectorXd units = group.state.scale.safe_unit();
  return member.scale.expectation() *
         member.scale.squares(member.map->loadings * units.cwiseInverse().asDiagonal());
}

Record features_record(const Piece& piece, double loading) {
  const Features& features = piece.features;
  const Matrix at_rows = features.at_rows ? *features.at_rows
                                          : features.of_weights(piece.rows->design(features.basis));
  return Record()
      .records("series", {described(features.basis, features.root.get())})
      .reals("std", features.std)
      .real("mean", features.mean)
      .real("loading", loading)
      .whole("first", piece.first_row)
      .reals("by_row", piece.by_row)
      .reals("at_rows", at_rows);
}

// As the prior less what the rows explain. False if that is too large, or a kernel has no formula.
bool describe_by_rows(const Member& member, Record& out) {
  const System& system = member.component->solution().system();
  const Index output = member.component->output();
  const Index rows = system.chain.size();
  Index weights = 0;
  for (const Piece& piece : system.pieces) weights += piece.covered ? 0 : piece.size();
  if (rows * (rows / 2 + weights) > most_exact_numbers || (system.exact.empty() && weights < rows))
    return false;
  std::vector<Record> kernels;
  for (const System::Exact& part : system.exact) {
    if (part.by_output[output] == 0) continue;
    if (!part.covariance->describe(kernels.emplace_back())) return false;
    kernels.back()
        .real("loading", part.by_output[output])
        .whole("first", part.first_row)
        .reals("by_row", part.by_row);
  }
  std::vector<Record> features;
  Matrix finite = Matrix::Zero(rows, weights);
  double rest = 0;
  for (const Piece& piece : system.pieces) {
    if (piece.covered) continue;
    const double loading = piece.by_output[output];
    rest += loading * loading * piece.features.rest;
    if (piece.size() == 0) continue;
    finite.block(piece.first_row, piece.first, piece.rows->size(), piece.size()) = piece.design();
    if (loading != 0) features.push_back(features_record(piece, loading));
  }
  const double floor = member.component->solution().floor();
  const Matrix covariance = system.covariance(finite, {1});
  const KernelFactor solved(
      dense::jittered_cholesky(covariance, (floor * covariance.diagonal()).cwiseMax(1e-100)),
      system.residuals.leftCols(member.columns()));
  Vector packed(rows * (rows + 1) / 2);
  for (Index row = 0; row < rows; ++row)
    packed.segment(row * (row + 1) / 2, row + 1) = solved.factor().row(row).head(row + 1);
  out.whole("rows", rows)
      .records("kernels", std::move(kernels))
      .records("features", std::move(features))
      .reals("weights", solved.weights().transpose())
      .reals("factor", packed)
      .real("floor", floor)
      .real("rest", rest);
  return true;
}

// As its mean, and functions whose squares sum to its variance.
void describe_by_errors(const Member& member, Index number, Record& out) {
  constexpr Index most_terms = 1200;
  constexpr Index draws = 400;
  const Component& component = *member.component;
  const Basis& basis = component.basis();
  const Matrix mean = member.mean();
  out.records("means", {described(basis, &mean)});
  std::optional<Matrix> root;
  if (component.solution().system().weights <= 2 * draws && basis.size() <= most_terms &&
      component.solution().covariance().size() > 0) {
    // Against rounding, the solver adds a small share of the prior variance.
    const double floor = component.solution().floor();
    Matrix covariance = component.covariance();
    for (const Component::LoadedPiece& share : component.shares()) {
      const Features& features = share.piece->features;
      const Matrix prior = features.coefficients((share.loading * features.std).asDiagonal());
      covariance(share.places, share.places) += floor * dense::product(prior, prior.transpose());
    }
    root = dense::jittered_cholesky(covariance, (1e-13 * covariance.diagonal()).cwiseMax(1e-300));
    out.records("errors", {described(basis, &*root)}).real("rest", component.rest() - floor);
    return;
  }
  Random random(0, Stream::statistics, number);
  const Matrix errors = component.draw_errors(draws, random) / std::sqrt(draws);
  // Terms in different combinations cancel each other, so only the negligible ones can go.
  const Pruned pruned(basis, errors, 1e-3 * mean_square(basis, errors),
                      basis.combinations().empty() ? most_terms : basis.size());
  root = errors(pruned.kept, Eigen::indexing::all);
  out.records("errors", {described(pruned.basis, &*root)})
      .real("rest", component.rest() + pruned.dropped);
}

const Group& group_at(const Posterior& posterior, Index group) {
  const std::vector<Group>& groups = posterior.model().groups();
  require(group >= 0 && group < static_cast<Index>(groups.size()), "there is no group ", group);
  return groups[group];
}

}  // namespace

Record describe_predictor(const Posterior& posterior, const std::vector<Index>& outputs) {
  const Model& model = posterior.model();
  const Mixing mixing = model.whole_mixing();
  require(!mixing.derivation,
          "a derived quantity needs the function that it was derived with; take the fit itself");
  std::vector<Index> numbers(model.outputs(), -1);
  for (std::size_t k = 0; k < outputs.size(); ++k) numbers.at(outputs[k]) = static_cast<Index>(k);

  std::vector<Record> inputs;
  inputs.reserve(model.fitted_inputs().size());
  for (Index i = 0; i < model.fitted_inputs().size(); ++i)
    inputs.push_back(input_record(model.fitted_inputs().law(i)));
  std::vector<Record> groups;
  for (std::size_t g = 0; g < model.groups().size(); ++g) {
    const Group& group = model.groups()[g];
    const FunctionPart& part = model.mean_parts()[g];
    const Shortlist few = group.state.shortlist.value_or(Shortlist{{}, {}, {}, {}, {0, 1}, {0, 1}});
    groups.emplace_back()
        .wholes("latents", part.map->outputs)
        .records("mean", {described(part.basis, &part.coefficients)})
        .records("map", {map_record(*part.map)})
        .reals("units", group.state.scale.safe_unit())
        .real("evenness", scale_evenness(group))
        .whole("watched", first_varying(group))
        .reals("matched", Vector{{few.values.lowest, few.values.highest, few.log_variances.lowest,
                                  few.log_variances.highest}});
  }
  std::vector<Index> passed;
  for (std::size_t k = 0; k < mixing.passed.size(); ++k) {
    if (const Index number = numbers[mixing.passed[k]]; number >= 0)
      passed.insert(passed.end(), {number, mixing.passed_from[k]});
  }
  std::vector<Record> fields;
  for (const Field& field : mixing.fields) {
    std::vector<Index> places;
    std::vector<Index> own;
    for (Index k = 0; k < field.size(); ++k) {
      if (numbers[field.outputs[k]] < 0) continue;
      places.push_back(k);
      own.push_back(numbers[field.outputs[k]]);
    }
    if (!places.empty()) fields.push_back(field_record(model, field, places, own));
  }
  const Rule rule = Recurrence::hermite(7).gauss();
  return Record()
      .records("inputs", std::move(inputs))
      .whole("outputs", static_cast<Index>(outputs.size()))
      .whole("latents", model.latent().outputs())
      .records("groups", std::move(groups))
      .wholes("passed", passed)
      .records("fields", std::move(fields))
      .reals("reaches", reach_table())
      .reals("nodes", rule.nodes)
      .reals("weights", rule.weights);
}

Record describe_member(const Posterior& posterior, Index group, Index member) {
  const Group& own = group_at(posterior, group);
  const Member& one = own.members.at(member);
  Record out;
  if (!describe_by_rows(one, out)) describe_by_errors(one, member, out);
  return out.records("map", {map_record(*one.map)})
      .whole("rewarped", one.map != own.map ? 1 : 0)
      .reals("scales", scales_of(own, one));
}

std::vector<Record> describe_shares(const Posterior& posterior, Index group, Index most,
                                    const Execution& execution) {
  const Group& own = group_at(posterior, group);
  std::vector<Record> shares;
  const auto add = [&](const Shortlist& list, Index shortlisted) {
    for (Index k = 0; k < list.gap_shares.size(); ++k) {
      shares.emplace_back()
          .whole("member", list.members[k])
          .whole("shortlisted", shortlisted)
          .real("variance_share", list.variance_shares[k])
          .real("gap_share", list.gap_shares[k])
          .real("std_share", list.std_shares[k]);
    }
  };
  const std::optional<Shortlist>& few = own.state.shortlist;
  if (few && few->gap_shares.size() < most) {
    add(*few, 1);
    most = std::min<Index>(most - few->gap_shares.size(), 8);
  }
  add(closest_list(own, posterior.model().mean_parts()[group], std::max<Index>(most, 1), execution),
      0);
  return shares;
}

}  // namespace bayeschaos
