#pragma once

#include <string_view>
#include <vector>

namespace vc::pattern {

constexpr char32_t kLastCodePoint = 0x10FFFF;

struct Range {
  char32_t first;
  char32_t last;
};

// Functions here return ranges that ascend and do not touch, and all but the first expect that.
using CodePoints = std::vector<Range>;

CodePoints normalized(CodePoints set);
CodePoints complement(const CodePoints& set);

// By Unicode's simple case folding, or for the ASCII letters alone.
CodePoints with_other_cases(const CodePoints& set, bool is_unicode);

// These are empty for a name that they do not know.
CodePoints posix_class(std::string_view name);       // "alpha"
CodePoints general_category(std::string_view name);  // "L" or "Lu"

// `letter` is d, s or w.
CodePoints perl_class(char letter, bool is_unicode);

}  // namespace vc::pattern
