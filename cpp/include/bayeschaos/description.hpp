// A model as plain numbers, from which code that needs no library can predict.
//
// The fields of each record are those of the class of the same name in the Python package's
// _export/records.py, which says what they mean.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bayeschaos/execution.hpp"
#include "bayeschaos/types.hpp"

namespace bayeschaos {

class Posterior;

struct Record {
  using Value = std::variant<Index, double, Vector, std::vector<Index>, std::vector<Record>>;

  Record& whole(const char* name, Index value) { return with(name, value); }
  Record& real(const char* name, double value) { return with(name, value); }
  Record& wholes(const char* name, std::vector<Index> values) {
    return with(name, std::move(values));
  }
  /// Row after row.
  Record& reals(const char* name, const Matrix& values);
  Record& records(const char* name, std::vector<Record> values) {
    return with(name, std::move(values));
  }

  std::vector<std::pair<std::string, Value>> fields;

 private:
  Record& with(const char* name, Value value);
};

/// The Predictor of these outputs, in rising order. Its groups have no members. Throws
/// std::invalid_argument for a derived quantity.
Record describe_predictor(const Posterior& posterior, const std::vector<Index>& outputs);

/// A Member of a group's mixture, as if it were the only one.
Record describe_member(const Posterior& posterior, Index group, Index member);

/// Which members give a group's error bars, and their shares as a Member has them. At most `most`
/// have a share of the variance.
std::vector<Record> describe_shares(const Posterior& posterior, Index group, Index most,
                                    const Execution& execution = {});

}  // namespace bayeschaos
