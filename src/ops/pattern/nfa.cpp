#include "ops/pattern/nfa.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <span>

namespace vc::pattern {
namespace {

using Id = Nfa::Id;
using Edges = std::vector<Nfa::Edge>;

constexpr std::size_t kStepsPerNode = 32;

// The code points that UTF-8 writes in one way.
struct Form {
  Range points;
  unsigned lead;
  unsigned continuations;
};
constexpr std::array<Form, 5> kForms = {{{{0, 0x7F}, 0, 0},
                                         {{0x80, 0x7FF}, 0xC0, 1},
                                         {{0x800, 0xD7FF}, 0xE0, 2},
                                         {{0xE000, 0xFFFF}, 0xE0, 2},
                                         {{0x10000, kLastCodePoint}, 0xF0, 3}}};

// Builds from the end backwards, so that each part knows the state that follows it.
class Builder {
 public:
  explicit Builder(Budget& budget) : budget_(budget) {}

  Nfa finish(const Node& root) {
    const Id start = build(root, add({}));
    return {std::move(states_), start};
  }

 private:
  Id add(Nfa::State state) {
    if (states_.size() == kMaxDraftStates) {
      fail_too_many_states();
    }
    states_.push_back(std::move(state));
    return static_cast<Id>(states_.size() - 1);
  }

  Id build(const Node& node, Id next) {
    budget_.spend(kStepsPerNode);
    switch (node.kind) {
      case Node::Kind::Sequence:
        for (const Node& child : std::views::reverse(node.children)) {
          next = build(child, next);
        }
        return next;
      case Node::Kind::Choice: {
        std::vector<Id> starts(node.children.size());
        std::ranges::transform(node.children, starts.begin(),
                               [&](const Node& child) { return build(child, next); });
        return starts.size() == 1 ? starts[0] : add({.jumps = std::move(starts)});
      }
      case Node::Kind::Repeat:
        return repeat(node, next);
      case Node::Kind::Bytes:
        for (const std::uint8_t byte : std::views::reverse(node.bytes)) {
          next = add({.edges = {{byte, byte, next}}});
        }
        return next;
      case Node::Kind::AnyByte:
        return add({.edges = {{0, 0xFF, next}}});
      case Node::Kind::Character:
        return character(node.characters, next);
      default:
        return add({.jumps = {next}, .place = node.place});
    }
  }

  Id repeat(const Node& node, Id next) {
    const Node& body = node.children[0];
    Id start = next;
    int required = node.fewest;
    if (node.most == kUnbounded) {
      const Id loop = add({});
      const Id again = build(body, loop);
      states_[loop].jumps = {next, again};
      start = required-- > 0 ? again : loop;
    }
    for (int copy = node.fewest; copy < node.most; ++copy) {
      start = add({.jumps = {next, build(body, start)}});
    }
    for (int copy = 0; copy < required; ++copy) {
      start = build(body, start);
    }
    return start;
  }

  // A trie of the set's encodings, in which equal tails are shared.
  Id character(const CodePoints& set, Id next) {
    tails_.clear();
    Edges edges;
    for (const Form& form : kForms) {
      CodePoints part;
      for (const auto [first, last] : set) {
        if (first <= form.points.last && last >= form.points.first) {
          part.push_back({std::max(first, form.points.first), std::min(last, form.points.last)});
        }
      }
      add_edges(edges, part, {0, kLastCodePoint}, form.lead, form.continuations, next);
    }
    return add({.edges = std::move(edges)});
  }

  // Edges for the byte that tells apart the code points in `window`, given that `remaining` follow.
  void add_edges(Edges& edges,
                 std::span<const Range> set,
                 Range window,
                 unsigned lead,
                 unsigned remaining,
                 Id next) {
    const unsigned shift = 6 * remaining;
    const char32_t block = char32_t{1} << shift;
    for (char32_t from = window.first;;) {
      while (!set.empty() && set[0].last < from) {
        set = set.subspan(1);
      }
      if (set.empty() || std::max(from, set[0].first) > window.last) {
        return;
      }
      budget_.spend(kStepsPerNode);
      from = std::max(from, set[0].first) & ~(block - 1);
      // Whole blocks within one range have the same tail.
      const char32_t covered =
          set[0].first <= from ? std::min(set[0].last, window.last) + 1 - from : 0;
      const char32_t blocks = std::max<char32_t>(covered >> shift, 1);
      const unsigned byte = lead + ((from - window.first) >> shift);
      edges.push_back(
          {static_cast<std::uint8_t>(byte), static_cast<std::uint8_t>(byte + blocks - 1),
           remaining == 0 ? next : tail(set, {from, from + block - 1}, remaining - 1, next)});
      from += blocks << shift;
    }
  }

  Id tail(std::span<const Range> set, Range window, unsigned remaining, Id next) {
    Edges edges;
    add_edges(edges, set, window, 0x80, remaining, next);
    const auto [entry, is_new] = tails_.try_emplace(edges);
    if (is_new) {
      entry->second = add({.edges = std::move(edges)});
    }
    return entry->second;
  }

  Budget& budget_;
  std::vector<Nfa::State> states_;
  std::map<Edges, Id> tails_;
};

}  // namespace

Nfa build_nfa(const Node& root, Budget& budget) {
  return Builder(budget).finish(root);
}

}  // namespace vc::pattern
