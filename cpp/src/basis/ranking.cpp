#include "basis/ranking.hpp"

#include <algorithm>
#include <queue>

namespace bayeschaos {
namespace {

// One way to depart from the term of largest variance, in one input.
struct Change {
  int degree;
  double ratio;  // What it does to the variance: at most 1.
};

struct Choices {
  int input;
  int best_degree;
  std::vector<Change> changes;  // By falling ratio.
};

// The changes of `parent`, and then change number `change` of choices[position].
struct Node {
  int parent;
  int position;
  int change;
  double variance;
};

// Enumerates terms by falling variance, from the largest. Each term has one predecessor and at
// most three successors, so the cost does not grow with the number of inputs.
class Search {
 public:
  explicit Search(const std::vector<Vector>& variances) {
    double largest = 1;
    for (int input = 0; input < static_cast<int>(variances.size()); ++input) {
      std::vector<Change> options{{0, 1.0}};
      for (int n = 0; n < variances[input].size(); ++n)
        options.push_back({n + 1, variances[input][n]});
      std::stable_sort(options.begin(), options.end(),
                       [](Change a, Change b) { return a.ratio > b.ratio; });
      const Change best = options.front();
      options.erase(options.begin());
      for (Change& option : options) option.ratio /= best.ratio;
      largest *= best.ratio;
      if (best.degree > 0) best_term_.push_back({input, best.degree});
      if (!options.empty()) choices_.push_back({input, best.degree, std::move(options)});
    }
    std::stable_sort(choices_.begin(), choices_.end(), [](const Choices& a, const Choices& b) {
      return a.changes[0].ratio > b.changes[0].ratio;
    });
    nodes_.push_back({-1, -1, 0, largest});
    queue_.emplace(largest, 0);
  }

  double next_variance() const { return queue_.empty() ? 0 : queue_.top().first; }

  void pop(std::vector<Factor>& term) {
    const int index = -queue_.top().second;
    queue_.pop();
    const Node node = nodes_[index];
    push(index, node.position + 1, 0);
    if (index > 0) push(node.parent, node.position, node.change + 1);
    if (index > 0 && node.change == 0) push(node.parent, node.position + 1, 0);
    spell(index, term);
  }

 private:
  void push(int parent, int position, int change) {
    if (position >= static_cast<int>(choices_.size())) return;
    const std::vector<Change>& changes = choices_[position].changes;
    if (change >= static_cast<int>(changes.size())) return;
    const double variance = nodes_[parent].variance * changes[change].ratio;
    queue_.emplace(variance, -static_cast<int>(nodes_.size()));
    nodes_.push_back({parent, position, change, variance});
  }

  void spell(int index, std::vector<Factor>& term) const {
    term = best_term_;
    for (; index > 0; index = nodes_[index].parent) {
      const Choices& choices = choices_[nodes_[index].position];
      if (choices.best_degree > 0) {
        term.erase(std::find(term.begin(), term.end(), Factor{choices.input, choices.best_degree}));
      }
      const int degree = choices.changes[nodes_[index].change].degree;
      if (degree > 0) term.push_back({choices.input, degree});
    }
    std::sort(term.begin(), term.end());
  }

  std::vector<Factor> best_term_;
  std::vector<Choices> choices_;
  std::vector<Node> nodes_;
  std::priority_queue<std::pair<double, int>> queue_;  // Minus the node, so ties go by age.
};

}  // namespace

void append_ranked(IndexSet& set, const std::vector<Vector>& variances, Ranking ranking) {
  Search search(variances);
  std::vector<Factor> term;
  const Index end = set.size() + ranking.count;
  while (set.size() < end && search.next_variance() > ranking.least_variance) {
    search.pop(term);
    if (static_cast<Index>(term.size()) >= ranking.least_order) set.push_back(term);
  }
}

IndexSet renumbered(const IndexSet& set, const std::vector<Index>& targets, Index inputs) {
  IndexSet result(inputs);
  std::vector<Factor> term;
  for (Index j = 1; j < set.size(); ++j) {
    term.assign(set[j].begin(), set[j].end());
    for (Factor& factor : term) factor.input = static_cast<int>(targets[factor.input]);
    std::sort(term.begin(), term.end());
    result.push_back(term);
  }
  return result;
}

std::vector<Index> lexical_order(const IndexSet& set) {
  std::vector<Index> order = natural_order(set.size());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return set[a] < set[b]; });
  return order;
}

}  // namespace bayeschaos
