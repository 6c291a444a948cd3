#include "support/selection.hpp"

#include <algorithm>
#include <utility>

namespace bayeschaos {
namespace {

// Moves the values below a typical one to the front, and returns their end.
double* split_values(double* first, double* last) {
  const double middle = first[(last - first) / 2];
  const double pivot =
      std::max(std::min(*first, middle), std::min(std::max(*first, middle), last[-1]));
  double* cut = first;
  for (double* next = first; next != last; ++next) {
    const double value = std::exchange(*next, *cut);
    *cut = value;
    cut += value < pivot ? 1 : 0;
  }
  return cut;
}

// Puts the right value in each place from `first` to `last` that is `wanted`. A short stretch, or
// one for which bad luck has used up the depth, is left to the standard library.
template <class Wanted>
void arrange(double* first, double* last, int depth, const Wanted& wanted) {
  if (!wanted(first, last)) return;
  double* cut = last - first > 12 && depth > 0 ? split_values(first, last) : first;
  if (cut == first && depth > 0 && last - first > 12) {
    // The pivot was the least, so its ties are in place once they are at the front.
    const double least = *std::min_element(first, last);
    arrange(std::partition(first, last, [&](double value) { return value <= least; }), last,
            depth - 1, wanted);
  } else if (cut == first) {
    std::sort(first, last);
  } else {
    arrange(first, cut, depth - 1, wanted);
    arrange(cut, last, depth - 1, wanted);
  }
}

}  // namespace

Vector at_ranks(Vector values, const std::vector<Index>& ranks) {
  std::vector<Index> rising = ranks;
  std::sort(rising.begin(), rising.end());
  arrange(values.data(), values.data() + values.size(), 60,
          [&](const double* first, const double* last) {
            const auto next = std::lower_bound(rising.begin(), rising.end(), first - values.data());
            return next != rising.end() && *next < last - values.data();
          });
  return values(ranks);
}

Vector sorted(Vector values) {
  arrange(values.data(), values.data() + values.size(), 60,
          [](const double*, const double*) { return true; });
  return values;
}

}  // namespace bayeschaos
