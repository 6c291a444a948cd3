// What a Posterior shares between its copies.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "posterior/group.hpp"
#include "statistics/shares.hpp"

namespace bayeschaos {

class Model {
 public:
  Model(Study study, std::vector<Group> groups, std::vector<FunctionPart> mean_parts);

  const Study& study() const { return study_; }
  const std::vector<Group>& groups() const { return groups_; }
  Index outputs() const { return study_.y.cols(); }
  const std::vector<FunctionPart>& mean_parts() const { return mean_parts_; }
  const Function& mean_function() const { return mean_function_; }
  /// The outputs of each group.
  std::vector<std::vector<Index>> partition() const;
  Report report(Index output) const;

  /// The draws behind the mean, the variance and each input's indices, made on first use.
  const Shares& input_shares(const Execution& execution) const;

 private:
  Study study_;
  std::vector<Group> groups_;
  std::vector<FunctionPart> mean_parts_;
  Function mean_function_;
  mutable std::mutex mutex_;
  mutable std::optional<Shares> input_shares_;
};

/// Learns and conditions. With `before`, a model of the first runs, its hyperparameters are held.
std::shared_ptr<const Model> build_model(Study study, const Model* before,
                                         const Execution& execution);

}  // namespace bayeschaos
