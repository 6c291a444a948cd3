#include "basis/spectrum.hpp"

#include "basis/ranking.hpp"

namespace bayeschaos {

Vector Spectrum::masses() const {
  Vector sums(layout.inputs());
  for (Index i = 0; i < sums.size(); ++i)
    sums[i] = factor.segment(layout.first(i), layout.top(i)).sum();
  return sums;
}

double Spectrum::total() const {
  const Vector sums = masses();
  return main.dot(sums) + interaction * interaction_mass(sums);
}

Vector Spectrum::variances_from(int degree) const {
  const Vector sums = masses();
  Vector out = main.cwiseProduct(sums) + interaction * interaction_mass_with_each(sums);
  for (Index i = 0; i < out.size(); ++i) {
    const int count = layout.top(i) - degree + 1;
    out[i] *= count > 0 && sums[i] > 0
                  ? factor.segment(layout.first(i + 1) - count, count).sum() / sums[i]
                  : 0;
  }
  return out;
}

Vector Spectrum::variances(const IndexSet& terms) const {
  Vector result(terms.size());
  result[0] = 0;
  for (Index j = 1; j < terms.size(); ++j) {
    const Term term = terms[j];
    result[j] = term.order() == 1 ? main[term.begin()->input] : interaction;
    for (const Factor part : term) result[j] *= factor[layout.position(part)];
  }
  return result;
}

IndexSet Spectrum::leading_terms(Index count, double least) const {
  IndexSet terms(layout.inputs());
  std::vector<Vector> by_input;
  for (int input = 0; input < layout.inputs(); ++input) {
    by_input.emplace_back(factor.segment(layout.first(input), layout.top(input)));
    for (Factor alone{input, 1}; alone.degree <= layout.top(input); ++alone.degree) {
      terms.push_back({&alone, &alone + 1});
    }
  }
  append_ranked(terms, by_input, {2, count, least / interaction});
  return terms;
}

SpectrumGradient spectrum_gradient(const FactorLayout& layout, const IndexSet& terms,
                                   const Vector& by_log_variance) {
  SpectrumGradient gradient = Vector::Zero(layout.size() + layout.inputs() + 1);
  for (Index j = 1; j < terms.size(); ++j) {
    const Term term = terms[j];
    gradient[layout.size() + (term.order() == 1 ? term.begin()->input : layout.inputs())] +=
        by_log_variance[j];
    for (const Factor part : term) gradient[layout.position(part)] += by_log_variance[j];
  }
  return gradient;
}

double interaction_mass(const Vector& masses) {
  double product = 0;
  double total = 0;
  for (const double mass : masses) {
    total += mass * product;
    product += mass + mass * product;
  }
  return total;
}

Vector interaction_mass_with_each(const Vector& masses) {
  Vector others(masses.size());
  double before = 0;
  for (Index i = 0; i < masses.size(); ++i) {
    others[i] = before;
    before += masses[i] + masses[i] * before;
  }
  double after = 0;
  for (Index i = masses.size() - 1; i >= 0; --i) {
    others[i] += after + others[i] * after;
    after += masses[i] + masses[i] * after;
  }
  return masses.cwiseProduct(others);
}

}  // namespace bayeschaos
