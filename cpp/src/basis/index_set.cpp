#include "bayeschaos/index_set.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "basis/ranking.hpp"
#include "support/message.hpp"

namespace bayeschaos {
namespace {

void require_degree(int degree) {
  require(degree >= 0 && degree <= IndexSet::max_degree, "a degree must be from 0 to ",
          IndexSet::max_degree, ", not ", degree);
}

void require_size(Index size) {
  require(size <= IndexSet::max_size, "the basis would have more than the limit of ",
          IndexSet::max_size, " terms; lower the degree, or leave it for the fit to choose");
}

int total(const std::vector<Factor>& term) {
  return std::accumulate(term.begin(), term.end(), 0,
                         [](int sum, Factor factor) { return sum + factor.degree; });
}

// Every multi-index under `tops` whose sum of degree^power is within the budget.
IndexSet enumerate(const std::vector<int>& tops, double power, double budget) {
  IndexSet set(static_cast<Index>(tops.size()));
  for (const int top : tops) require_degree(top);
  std::vector<std::vector<Factor>> found;
  std::vector<Factor> term;
  const std::function<void(int, double)> extend = [&](int first, double left) {
    for (int input = first; input < set.inputs() && left >= 1; ++input) {
      for (int degree = 1; degree <= tops[input] && std::pow(degree, power) <= left; ++degree) {
        term.push_back({input, degree});
        found.push_back(term);
        require_size(static_cast<Index>(found.size()) + 1);
        extend(input + 1, left - std::pow(degree, power));
        term.pop_back();
      }
    }
  };
  extend(0, budget * (1 + 1e-12));
  const auto earlier = [](Factor a, Factor b) {
    return a.input != b.input ? a.input < b.input : a.degree > b.degree;
  };
  std::sort(found.begin(), found.end(), [&](const auto& a, const auto& b) {
    if (total(a) != total(b)) return total(a) < total(b);
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(), earlier);
  });
  for (const auto& factors : found) set.push_back(factors);
  return set;
}

}  // namespace

bool Term::operator==(const Term& other) const {
  return std::equal(first, last, other.first, other.last);
}

bool Term::operator<(const Term& other) const {
  return std::lexicographical_compare(first, last, other.first, other.last);
}

IndexSet::IndexSet(Index inputs) : inputs_(inputs) {
  require(inputs > 0 && inputs <= Inputs::max_size, "the number of inputs must be from 1 to ",
          Inputs::max_size, ", not ", inputs);
}

IndexSet IndexSet::total_degree(Index inputs, int degree) { return hyperbolic(inputs, degree, 1); }

IndexSet IndexSet::tensor(const std::vector<int>& degrees) {
  return enumerate(degrees, 0, static_cast<double>(degrees.size()));
}

IndexSet IndexSet::hyperbolic(Index inputs, int degree, double q) {
  require(q > 0 && q <= 1, "q must be above 0 and at most 1, not ", q);
  return enumerate(std::vector<int>(IndexSet(inputs).inputs(), degree), q, std::pow(degree, q));
}

IndexSet IndexSet::ranked(const std::vector<Vector>& variances, Index count) {
  IndexSet set(static_cast<Index>(variances.size()));
  require(count > 0, "the number of terms must be 1 or more, not ", count);
  require_size(count);
  for (const Vector& row : variances) {
    require_degree(static_cast<int>(row.size()));
    require(row.allFinite() && (row.array() >= 0).all(),
            "variances must be finite and not negative");
  }
  append_ranked(set, variances, {1, count - 1, 0});
  return set;
}

IndexSet IndexSet::from_degrees(const Eigen::MatrixXi& degrees) {
  IndexSet set(degrees.cols());
  require_size(degrees.rows());
  require(degrees.rows() > 0 && (degrees.row(0).array() == 0).all(),
          "the first term must be the constant, a row of zeros");
  for (Index row = 1; row < degrees.rows(); ++row) {
    std::vector<Factor> term;
    for (int input = 0; input < degrees.cols(); ++input) {
      require_degree(degrees(row, input));
      if (degrees(row, input) > 0) term.push_back({input, degrees(row, input)});
    }
    set.push_back(term);
  }
  set.check_distinct();
  return set;
}

void IndexSet::check_distinct() const {
  const std::vector<Index> order = lexical_order(*this);
  for (Index k = 1; k < size(); ++k) {
    require(!((*this)[order[k - 1]] == (*this)[order[k]]), "terms ", order[k - 1], " and ",
            order[k], " are the same");
  }
}

IndexSet IndexSet::within(const Inputs& inputs) const {
  require(inputs_ == inputs.size(), "the terms are for ", inputs_, " inputs, but there are ",
          inputs.size());
  IndexSet kept(inputs_);
  const auto exists = [&](Factor factor) {
    return factor.degree <= inputs.law(factor.input).max_degree();
  };
  for (Index j = 1; j < size(); ++j) {
    const Term term = (*this)[j];
    if (std::all_of(term.begin(), term.end(), exists)) kept.push_back(term);
  }
  return kept;
}

void IndexSet::push_back(Term term) {
  factors_.insert(factors_.end(), term.begin(), term.end());
  starts_.push_back(static_cast<Index>(factors_.size()));
}

Eigen::MatrixXi IndexSet::degrees() const {
  Eigen::MatrixXi dense = Eigen::MatrixXi::Zero(size(), inputs_);
  for (Index term = 0; term < size(); ++term) {
    for (const Factor factor : (*this)[term]) dense(term, factor.input) = factor.degree;
  }
  return dense;
}

std::vector<int> IndexSet::top_degrees() const {
  std::vector<int> tops(inputs_, 0);
  for (const Factor factor : factors_)
    tops[factor.input] = std::max(tops[factor.input], factor.degree);
  return tops;
}

}  // namespace bayeschaos
