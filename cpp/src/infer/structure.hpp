// A structure: a choice of parts, whose hyperparameters are still open.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "infer/training.hpp"
#include "parts/hyperprior.hpp"
#include "transforms/warp_prior.hpp"

namespace bayeschaos {

enum class Role : std::uint8_t {
  shared,     ///< A kernel, which takes a share of the amplitude by its weight.
  remainder,  ///< The same, but the later outputs of a coregional fit do not draw on it.
  constant,   ///< A kernel with a variance of its own, which later outputs draw on too.
  own,        ///< A part with a variance of its own, or none.
  amplitude,  ///< The sum of the kernels' variances, unless that is integrated out.
  warp,
  loadings,
};

struct Slot {
  /// Points carry over from one structure to another by it.
  std::string name;
  Role role;
  std::shared_ptr<const Hyperprior> prior;
  VariancePrior weight = {};
  /// Minus the log prior odds of having it, and what integrating over it costs.
  double charge = 0;

  bool shared() const { return role == Role::shared || role == Role::constant; }
  /// Whether it is a kernel of one regime.
  bool gated() const;
  /// Whether it is linear in a heavy-tailed input.
  bool grows() const { return name.rfind("growth", 0) == 0; }
  bool weighted() const { return role == Role::shared || role == Role::remainder; }
};

/// Of an output that a cheaper simulator or an earlier output may explain nearly all of.
constexpr VariancePrior vanishing_amplitude{0, 2, 0.6, 7, -1, 0};

struct GroupStructure {
  /// The default for a training set, with one of its warps or none.
  GroupStructure(std::shared_ptr<const Training> given, const std::optional<WarpFamily>& family,
                 bool flipped);

  /// The same kernels, with other rows or another warp.
  GroupStructure on(std::shared_ptr<const Training> other,
                    const std::optional<WarpFamily>& warp) const;
  /// Null if it has none of that name.
  const Slot* find(const std::string& name) const;
  /// In place of one of the same name, or else beside the others.
  void set(Slot slot);
  void remove(const std::string& name);
  /// Whether its terms may miss something, so that it has a remainder or a noise.
  bool is_open() const { return find("white") != nullptr || find("noise") != nullptr; }
  /// The warps that it could have.
  std::vector<WarpFamily> families() const;

  std::shared_ptr<const Training> training;
  std::optional<WarpFamily> family;
  bool flipped;  ///< Whether the gradients were given with the wrong sign.
  /// The training's, but with what is inherited on the right scale.
  std::shared_ptr<const Data> data;
  std::vector<Slot> slots;
  /// Whether the overall variance is integrated out, which it can be if nothing else has a size.
  bool relative = false;
};

/// Several groups are the outputs of a coregional fit, in the order of their chain.
struct Structure {
  /// Where a slot's coordinates are.
  struct Place {
    Index weight;  ///< Negative if that is fixed.
    Index first;
    Index size;
  };

  /// The coordinates are all the weights, and then each slot's own.
  struct Layout {
    std::vector<std::vector<Place>> places;
    Index weights = 0;
    Index size = 0;
  };
  Layout layout() const;
  Place place(std::size_t group, const std::string& name) const;

  Vector start(Start kind) const;
  /// The point here that is like z there. New slots are at their smooth start.
  Vector carry_over(const Structure& other, const Vector& z) const;
  /// (slots) Of one group.
  Vector variances(const Layout& layout, std::size_t group, const Vector& z) const;
  /// One for each group.
  std::vector<Parts> decode(const Vector& z, const DrawNumber* number = nullptr) const;

  Index rows() const;
  /// Multiply-adds in one evaluation of the energy, roughly.
  double cost() const;
  /// What to add to its energy, to compare it with another structure's.
  double charge() const;

  std::vector<GroupStructure> groups;
};

}  // namespace bayeschaos
