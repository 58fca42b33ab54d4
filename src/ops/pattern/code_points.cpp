#include "ops/pattern/code_points.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace vc::pattern {
namespace {

// Polars' regular expressions follow Unicode 16, so what version 17 added counts as unassigned.
constexpr auto kAddedInUnicode17 = std::to_array<Range>(
    {{0x88F, 0x88F},     {0xC5C, 0xC5C},     {0xCDC, 0xCDC},     {0x1ACF, 0x1ADD},
     {0x1AE0, 0x1AEB},   {0x20C1, 0x20C1},   {0x2B96, 0x2B96},   {0xA7CE, 0xA7CF},
     {0xA7D2, 0xA7D2},   {0xA7D4, 0xA7D4},   {0xA7F1, 0xA7F1},   {0xFBC3, 0xFBD2},
     {0xFD90, 0xFD91},   {0xFDC8, 0xFDCE},   {0x10940, 0x10959}, {0x10EC5, 0x10EC7},
     {0x10ED0, 0x10ED8}, {0x10EFA, 0x10EFB}, {0x11B60, 0x11B67}, {0x11DB0, 0x11DDB},
     {0x11DE0, 0x11DE9}, {0x16EA0, 0x16EB8}, {0x16EBB, 0x16ED3}, {0x16FF2, 0x16FF6},
     {0x187F8, 0x187FF}, {0x18D09, 0x18D1E}, {0x18D80, 0x18DF2}, {0x1CCFA, 0x1CCFC},
     {0x1CEBA, 0x1CED0}, {0x1CEE0, 0x1CEF0}, {0x1E6C0, 0x1E6DE}, {0x1E6E0, 0x1E6F5},
     {0x1E6FE, 0x1E6FF}, {0x1F6D8, 0x1F6D8}, {0x1F777, 0x1F77A}, {0x1F8D0, 0x1F8D8},
     {0x1FA54, 0x1FA57}, {0x1FA8A, 0x1FA8A}, {0x1FA8E, 0x1FA8E}, {0x1FAC8, 0x1FAC8},
     {0x1FACD, 0x1FACD}, {0x1FAEA, 0x1FAEA}, {0x1FAEF, 0x1FAEF}, {0x1FBFA, 0x1FBFA},
     {0x2B73A, 0x2B73F}, {0x2CEA2, 0x2CEAD}, {0x323B0, 0x33479}});
// No letter has a case from here on.
constexpr char32_t kEndOfCases = 0x20000;

bool is_too_new(char32_t point) {
  const auto* range = std::ranges::lower_bound(kAddedInUnicode17, point, {}, &Range::last);
  return range != kAddedInUnicode17.end() && range->first <= point;
}

std::string_view category_of(char32_t point) {
  if (point == 0x295) {  // Version 17 moved it to Lo.
    return "Ll";
  }
  return {is_too_new(point) ? "Cn" : utf8proc_category_string(static_cast<int>(point)), 2};
}

const std::map<std::string_view, CodePoints>& categories() {
  static const auto table = [] {
    std::map<std::string_view, CodePoints> found;
    for (char32_t first = 0, end = 0; first <= kLastCodePoint; first = end) {
      const std::string_view name = category_of(first);
      while (end <= kLastCodePoint && category_of(end) == name) {
        ++end;
      }
      found[name].push_back({first, end - 1});
    }
    return found;
  }();
  return table;
}

using CasePair = std::pair<char32_t, char32_t>;

// Each letter with each of its other cases, in order.
const std::vector<CasePair>& case_pairs() {
  static const auto table = [] {
    // These fold together although no case mapping links them.
    std::map<char32_t, std::vector<char32_t>> by_lower = {
        {0x390, {0x390, 0x1FD3}}, {0x3B0, {0x3B0, 0x1FE3}}, {0xFB06, {0xFB06, 0xFB05}}};
    for (char32_t point = 0; point < kEndOfCases; ++point) {
      const char32_t lower = utf8proc_tolower(utf8proc_toupper(static_cast<int>(point)));
      const bool is_turkish_i = point == 0x130 || point == 0x131;
      if (lower != point && !is_turkish_i && !is_too_new(point) && !is_too_new(lower)) {
        by_lower.try_emplace(lower, 1, lower).first->second.push_back(point);
      }
    }
    std::vector<CasePair> pairs;
    for (const auto& [lower, letters] : by_lower) {
      for (const char32_t letter : letters) {
        for (const char32_t other : letters) {
          if (other != letter) {
            pairs.emplace_back(letter, other);
          }
        }
      }
    }
    std::ranges::sort(pairs);
    return pairs;
  }();
  return table;
}

CodePoints with_categories(CodePoints set, std::initializer_list<std::string_view> prefixes) {
  for (const auto& [name, ranges] : categories()) {
    for (const std::string_view prefix : prefixes) {
      if (name.starts_with(prefix)) {
        set.insert(set.end(), ranges.begin(), ranges.end());
      }
    }
  }
  return normalized(std::move(set));
}

}  // namespace

CodePoints normalized(CodePoints set) {
  std::ranges::sort(set, {}, &Range::first);
  std::size_t kept = 0;
  for (const Range range : set) {
    if (kept > 0 && range.first <= set[kept - 1].last + 1) {
      set[kept - 1].last = std::max(set[kept - 1].last, range.last);
    } else {
      set[kept++] = range;
    }
  }
  set.resize(kept);
  return set;
}

CodePoints complement(const CodePoints& set) {
  CodePoints gaps;
  char32_t from = 0;
  for (const auto [first, last] : set) {
    if (from < first) {
      gaps.push_back({from, first - 1});
    }
    from = last + 1;
  }
  if (from <= kLastCodePoint) {
    gaps.push_back({from, kLastCodePoint});
  }
  return gaps;
}

CodePoints with_other_cases(const CodePoints& set, bool is_unicode) {
  const std::vector<CasePair>& pairs = case_pairs();
  CodePoints result = set;
  for (const auto [first, last] : set) {
    for (auto pair = std::ranges::lower_bound(pairs, first, {}, &CasePair::first);
         pair != pairs.end() && pair->first <= last; ++pair) {
      const char32_t other = pair->second;
      if ((other < first || other > last) && (is_unicode || std::max(pair->first, other) < 0x80)) {
        result.push_back({other, other});
      }
    }
  }
  return normalized(std::move(result));
}

CodePoints posix_class(std::string_view name) {
  static const std::map<std::string_view, CodePoints> classes = {
      {"alnum", {{'0', '9'}, {'A', 'Z'}, {'a', 'z'}}},
      {"alpha", {{'A', 'Z'}, {'a', 'z'}}},
      {"ascii", {{0, 0x7F}}},
      {"blank", {{'\t', '\t'}, {' ', ' '}}},
      {"cntrl", {{0, 0x1F}, {0x7F, 0x7F}}},
      {"digit", {{'0', '9'}}},
      {"graph", {{'!', '~'}}},
      {"lower", {{'a', 'z'}}},
      {"print", {{' ', '~'}}},
      {"punct", {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}},
      {"space", {{'\t', '\r'}, {' ', ' '}}},
      {"upper", {{'A', 'Z'}}},
      {"word", {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}},
      {"xdigit", {{'0', '9'}, {'A', 'F'}, {'a', 'f'}}}};
  const auto found = classes.find(name);
  return found == classes.end() ? CodePoints{} : found->second;
}

CodePoints general_category(std::string_view name) {
  return name.empty() ? CodePoints{} : with_categories({}, {name});
}

CodePoints perl_class(char letter, bool is_unicode) {
  if (letter == 'd') {
    return is_unicode ? general_category("Nd") : posix_class("digit");
  }
  if (letter == 's') {
    return is_unicode ? with_categories({{'\t', '\r'}, {0x85, 0x85}}, {"Z"}) : posix_class("space");
  }
  if (!is_unicode) {
    return posix_class("word");
  }
  // The ranges are the two joiners, and the letters in circles and squares.
  static const CodePoints word = with_categories({{0x200C, 0x200D},
                                                  {0x24B6, 0x24E9},
                                                  {0x1F130, 0x1F149},
                                                  {0x1F150, 0x1F169},
                                                  {0x1F170, 0x1F189}},
                                                 {"L", "M", "Nd", "Nl", "Pc"});
  return word;
}

}  // namespace vc::pattern
