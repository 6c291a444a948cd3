// Which outputs form fields. The others are each fitted alone.
//
// A series is a field. Without any, the columns show where curves lie: along one, each column is
// close to the mean of its neighbours. Many columns that are no curve are a field too.
#pragma once

#include <vector>

#include "fields/field_runs.hpp"
#include "rows/problem.hpp"

namespace bayeschaos {

/// The outputs of one field.
struct Segment {
  static constexpr Index shortest = 8;

  std::vector<Index> outputs;  ///< In the order of their positions.
  Vector positions;            ///< As in FieldRuns.
  bool one_quantity;
};

std::vector<Segment> divide_outputs(const Problem& problem);
/// Of a series, in the order of its positions if those lie along one axis.
Segment segment_of(const Series& series);

/// The problem's rows that have a value in the field, less some sorted ones.
std::vector<Index> rows_with_values(const Problem& problem, const std::vector<Index>& outputs,
                                    const std::vector<Index>& except = {});
FieldRuns runs_of(const Problem& problem, const Segment& segment, const std::vector<Index>& rows);

}  // namespace bayeschaos
