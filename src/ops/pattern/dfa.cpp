#include "ops/pattern/dfa.h"

#include <algorithm>
#include <bit>
#include <string>
#include <unordered_map>
#include <utility>

namespace vc::pattern {
namespace {

// This pays for merging equal states too.
constexpr std::size_t kStepsPerCell = 16;

// The NFA's states that the last byte led to, in order, and then the Places known from that byte.
// A string is hashable, and holds a short list without allocating.
using Subset = std::u16string;

class SubsetBuilder {
 public:
  SubsetBuilder(const Nfa& nfa, Budget& budget)
      : nfa_(nfa), budget_(budget), visited_in_(nfa.states.size()) {
    assign_columns();
    targets_.resize(dfa_.columns);
  }

  Dfa finish() {
    add_final_state(Dfa::kNever);
    add_final_state(Dfa::kAlways);
    id_of(Subset(1, static_cast<char16_t>((kTextStart | kLineStart) & anchors_)));
    while (dfa_.accepts.size() < Dfa::kStart + subsets_.size()) {
      add_state(*subsets_[dfa_.accepts.size() - Dfa::kStart]);
    }
    return std::move(dfa_);
  }

 private:
  void assign_columns() {
    std::array<bool, 257> starts_column{true};
    for (const Nfa::State& state : nfa_.states) {
      anchors_ |= state.place;
      for (const Nfa::Edge& edge : state.edges) {
        starts_column[edge.first] = starts_column[edge.last + 1] = true;
      }
    }
    if (has_anchor(kLineStart | kLineEnd)) {
      starts_column['\n'] = starts_column['\n' + 1] = true;
    }
    for (std::size_t byte = 0; byte < 256; ++byte) {
      dfa_.columns += starts_column[byte] ? 1 : 0;
      dfa_.column_of[byte] = static_cast<std::uint8_t>(dfa_.columns - 1);
    }
  }

  [[nodiscard]] bool has_anchor(Places places) const { return (anchors_ & places) != 0; }

  void add_final_state(Dfa::Id id) {
    dfa_.next.insert(dfa_.next.end(), dfa_.columns, id);
    dfa_.accepts.push_back(id == Dfa::kAlways);
  }

  void add_state(const Subset& subset) {
    budget_.spend(dfa_.columns * kStepsPerCell);
    if (reach(subset, 0)) {
      return add_final_state(Dfa::kAlways);
    }
    collect_targets();
    const std::size_t row = dfa_.next.size();
    for (std::size_t column = 0; column < dfa_.columns; ++column) {
      Subset& targets = targets_[column];
      const bool repeats = column > 0 && targets == targets_[column - 1];
      dfa_.next.push_back(repeats ? dfa_.next.back() : state_after(targets, 0));
    }
    if (has_anchor(kLineStart | kLineEnd)) {
      const std::size_t column = dfa_.column_of['\n'];
      const bool has_matched = reach(subset, kLineEnd);
      collect_targets();
      dfa_.next[row + column] =
          has_matched ? Dfa::kAlways : state_after(targets_[column], kLineStart & anchors_);
    }
    dfa_.accepts.push_back(has_anchor(kLineEnd | kTextEnd) && reach(subset, kLineEnd | kTextEnd));
  }

  // Follows the jumps that hold here, and says whether they complete a match.
  bool reach(const Subset& subset, Places ahead) {
    const unsigned places = subset.back() | ahead;
    ++visit_;
    reached_.clear();
    const auto add = [&](Nfa::Id id) {
      if (std::exchange(visited_in_[id], visit_) != visit_) {
        reached_.push_back(id);
      }
    };
    std::for_each(subset.begin(), subset.end() - 1, add);
    add(nfa_.start);  // A match may start anywhere.
    std::size_t jumps = 0;
    for (std::size_t done = 0; done < reached_.size();) {
      const Nfa::State& state = nfa_.states[reached_[done++]];
      if (!state.jumps.empty() && (state.place & ~places) == 0) {
        std::ranges::for_each(state.jumps, add);
        jumps += state.jumps.size();
      }
    }
    budget_.spend(reached_.size() + jumps);
    return visited_in_[Nfa::kMatch] == visit_;
  }

  void collect_targets() {
    for (Subset& targets : targets_) {
      targets.clear();
    }
    std::size_t steps = 0;
    for (const Nfa::Id id : reached_) {
      for (const auto [first, last, target] : nfa_.states[id].edges) {
        for (std::size_t column = dfa_.column_of[first]; column <= dfa_.column_of[last]; ++column) {
          targets_[column].push_back(target);
          ++steps;
        }
      }
    }
    budget_.spend(2 * steps);
  }

  Dfa::Id state_after(const Subset& targets, Places behind) {
    // Most bytes continue no match, so that state is not looked up each time.
    const bool is_idle = targets.empty() && behind == 0;
    if (is_idle && idle_ != Dfa::kNever) {
      return idle_;
    }
    key_ = targets;
    if (!std::ranges::is_sorted(key_)) {
      budget_.spend(key_.size() * std::bit_width(key_.size()));
      std::ranges::sort(key_);
    }
    key_.erase(std::ranges::unique(key_).begin(), key_.end());
    key_.push_back(behind);
    const Dfa::Id id = id_of(key_);
    idle_ = is_idle ? id : idle_;
    return id;
  }

  Dfa::Id id_of(const Subset& subset) {
    const std::size_t unused = Dfa::kStart + subsets_.size();
    const auto [entry, is_new] = ids_.try_emplace(subset, static_cast<Dfa::Id>(unused));
    if (is_new) {
      if (unused == kMaxDraftStates) {
        fail_too_many_states();
      }
      subsets_.push_back(&entry->first);
    }
    return entry->second;
  }

  const Nfa& nfa_;
  Budget& budget_;
  Dfa dfa_;
  Places anchors_ = 0;
  std::unordered_map<Subset, Dfa::Id> ids_;
  std::vector<const Subset*> subsets_;
  Dfa::Id idle_ = Dfa::kNever;
  std::vector<std::uint32_t> visited_in_;
  std::uint32_t visit_ = 0;
  std::vector<Nfa::Id> reached_;
  std::vector<Subset> targets_;  // For each column.
  Subset key_;
};

}  // namespace

Dfa determinize(const Nfa& nfa, Budget& budget) {
  return SubsetBuilder(nfa, budget).finish();
}

}  // namespace vc::pattern
