#include "ops/pattern/automaton.h"

#include "ops/pattern/minimize.h"
#include "ops/pattern/regex_parser.h"

namespace vc {
namespace {

using pattern::Node;
using Kind = Node::Kind;

Node any_character() {
  return {.kind = Kind::Character, .characters = {{0, pattern::kLastCodePoint}}};
}

Node any_number_of(Node item) {
  return {.kind = Kind::Repeat, .children = {std::move(item)}};
}

Node anchored(std::vector<Node> items, bool at_start, bool at_end) {
  if (at_start) {
    items.insert(items.begin(), {.kind = Kind::Anchor, .place = pattern::kTextStart});
  }
  if (at_end) {
    items.push_back({.kind = Kind::Anchor, .place = pattern::kTextEnd});
  }
  return {.children = std::move(items)};
}

Node parse_like(std::string_view text, std::optional<char> escape) {
  if (escape && static_cast<unsigned char>(*escape) >= 0x80) {
    fail(ErrorKind::InvalidArgument, "the escape character of a LIKE pattern must be ASCII");
  }
  std::vector<Node> items;
  bool at_start = true;
  bool has_gap = false;
  const auto add = [&](Node item) {
    if (has_gap && items.empty()) {
      at_start = false;
    } else if (has_gap) {
      items.push_back(any_number_of({.kind = Kind::AnyByte}));
    }
    has_gap = false;
    items.push_back(std::move(item));
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_escaped = text[at] == escape;
    if (is_escaped && ++at == text.size()) {
      fail(ErrorKind::InvalidArgument,
           "invalid LIKE pattern at byte {}: it ends with its escape character", at);
    }
    if (is_escaped || (text[at] != '%' && text[at] != '_')) {
      add({.kind = Kind::Bytes, .bytes = {text[at]}});
    } else if (text[at] == '_') {
      add(any_character());
    } else {
      has_gap = true;
    }
  }
  return anchored(std::move(items), at_start, !has_gap);
}

Automaton compile(const Node& root, pattern::Budget& budget) {
  return minimize(determinize(build_nfa(root, budget), budget));
}

}  // namespace

std::size_t Automaton::states() const {
  return next.size() / 256;
}

Automaton compile_pattern(PatternKind kind, std::string_view pattern, std::optional<char> escape) {
  if (pattern.size() > pattern::kMaxPatternBytes) {
    fail(ErrorKind::Unsupported, "the pattern has {} bytes, and the limit is {}", pattern.size(),
         pattern::kMaxPatternBytes);
  }
  pattern::Budget budget;
  if (kind == PatternKind::Regex) {
    return compile(parse_regex(pattern, budget), budget);
  }
  if (kind == PatternKind::Like) {
    return compile(parse_like(pattern, escape), budget);
  }
  return compile(anchored({{.kind = Kind::Bytes, .bytes = std::string(pattern)}},
                          kind == PatternKind::StartsWith, kind == PatternKind::EndsWith),
                 budget);
}

Automaton utf8_automaton() {
  pattern::Budget budget;
  return compile(anchored({any_number_of(any_character())}, true, true), budget);
}

}  // namespace vc
