#include "ops/pattern/minimize.h"

#include <numeric>
#include <span>
#include <utility>

namespace vc::pattern {
namespace {

using Id = Dfa::Id;

// The states, in blocks that can only be split.
class Partition {
 public:
  explicit Partition(std::size_t states)
      : order_(states),
        position_(states),
        block_of_(states),
        blocks_{{0, 0, static_cast<Id>(states)}} {
    std::iota(order_.begin(), order_.end(), Id{0});
    position_ = order_;
  }

  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] Id block_of(Id state) const { return block_of_[state]; }
  [[nodiscard]] std::span<const Id> members(std::size_t block) const {
    return {order_.begin() + blocks_[block].begin, order_.begin() + blocks_[block].end};
  }

  // At most once for a state between splits.
  void mark(Id state) {
    Block& block = blocks_[block_of_[state]];
    if (block.unmarked == block.begin) {
      touched_.push_back(block_of_[state]);
    }
    const Id displaced = order_[block.unmarked++];
    std::swap(order_[position_[state]], order_[position_[displaced]]);
    std::swap(position_[state], position_[displaced]);
  }

  // Parts the marked states from the others. The smaller part becomes a new, last block.
  void split() {
    for (const Id id : touched_) {
      const auto [begin, middle, end] = blocks_[id];
      Block kept{begin, begin, middle};
      Block moved{middle, middle, end};
      if (middle - begin < end - middle) {
        std::swap(kept, moved);
      }
      blocks_[id] = kept;
      if (moved.begin != moved.end) {
        blocks_.push_back(moved);
        for (const Id state : members(blocks() - 1)) {
          block_of_[state] = static_cast<Id>(blocks() - 1);
        }
      }
    }
    touched_.clear();
  }

 private:
  struct Block {
    Id begin;
    Id unmarked;
    Id end;
  };

  std::vector<Id> order_;
  std::vector<Id> position_;
  std::vector<Id> block_of_;
  std::vector<Block> blocks_;
  std::vector<Id> touched_;
};

Partition equal_states(const Dfa& dfa) {
  const std::size_t states = dfa.accepts.size();
  const std::size_t columns = dfa.columns;
  // For each target and column, a linked list of the states that lead there.
  constexpr Id kEnd = kMaxDraftStates;
  std::vector<Id> first_source(dfa.next.size(), kEnd);
  std::vector<Id> next_source(dfa.next.size());
  Partition partition(states);
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t cell = (state * columns) + column;
      next_source[cell] = std::exchange(first_source[(dfa.next[cell] * columns) + column], state);
    }
    if (dfa.accepts[state]) {
      partition.mark(state);
    }
  }
  partition.split();

  // Each new block splits the others once. What holds for it and its parent holds for the rest.
  std::vector<Id> splitter;
  for (std::size_t block = 1; block < partition.blocks(); ++block) {
    splitter.assign(partition.members(block).begin(), partition.members(block).end());
    for (std::size_t column = 0; column < columns; ++column) {
      for (const Id target : splitter) {
        for (Id source = first_source[(target * columns) + column]; source != kEnd;
             source = next_source[(source * columns) + column]) {
          partition.mark(source);
        }
      }
      partition.split();
    }
  }
  return partition;
}

}  // namespace

Automaton minimize(const Dfa& dfa) {
  const Partition partition = equal_states(dfa);
  if (partition.blocks() > kMaxStates) {
    fail_too_many_states();
  }
  Automaton result;
  // One state of each block, in the result's order.
  std::vector<Id> chosen = {Dfa::kNever, Dfa::kAlways};
  std::vector<Id> number_of(partition.blocks());
  number_of[partition.block_of(Dfa::kAlways)] = 1;
  for (const bool accepts : {true, false}) {
    result.last_accepting = static_cast<Id>(chosen.size() - 1);
    for (std::size_t block = 0; block < partition.blocks(); ++block) {
      const Id state = partition.members(block)[0];
      if (dfa.accepts[state] == accepts &&
          block != partition.block_of(accepts ? Dfa::kAlways : Dfa::kNever)) {
        number_of[block] = static_cast<Id>(chosen.size());
        chosen.push_back(state);
      }
    }
  }
  result.start = number_of[partition.block_of(Dfa::kStart)];
  result.next.resize(chosen.size() * 256);
  auto cell = result.next.begin();
  std::vector<Id> row(dfa.columns);
  for (const Id state : chosen) {
    for (std::size_t column = 0; column < dfa.columns; ++column) {
      row[column] = number_of[partition.block_of(dfa.next[(state * dfa.columns) + column])];
    }
    for (const std::uint8_t column : dfa.column_of) {
      *cell++ = row[column];
    }
  }
  return result;
}

}  // namespace vc::pattern
