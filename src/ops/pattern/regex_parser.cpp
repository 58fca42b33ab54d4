#include "ops/pattern/regex_parser.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

namespace vc::pattern {
namespace {

using Kind = Node::Kind;

constexpr std::size_t kStepsPerRange = 64;

bool is_digit(char32_t point) {
  return point >= '0' && point <= '9';
}

bool is_letter(char32_t point) {
  return (point | 0x20U) >= 'a' && (point | 0x20U) <= 'z';
}

class Parser {
 public:
  Parser(std::string_view text, Budget& budget) : text_(text), rest_(text), budget_(budget) {}

  Node parse() {
    Node root = choice(0);
    if (take(")")) {
      malformed("a ) closes no group");
    }
    return root;
  }

 private:
  struct Flags {
    bool ignores_case = false;
    bool is_multiline = false;
    bool dot_takes_newline = false;
    bool is_unicode = true;
  };

  [[nodiscard]] std::size_t position() const { return text_.size() - rest_.size(); }

  [[noreturn]] void malformed(std::string_view problem) const {
    fail(ErrorKind::InvalidArgument, "invalid regular expression at byte {}: {}", position(),
         problem);
  }

  [[noreturn]] void refuse(std::string_view construct) const {
    fail(ErrorKind::Unsupported, "unsupported in a regular expression, at byte {}: {}", position(),
         construct);
  }

  bool take(std::string_view prefix) {
    const bool is_there = rest_.starts_with(prefix);
    rest_.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
  }

  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_until(std::string_view end) {
    const std::string_view taken = take_bytes(rest_.find(end));
    if (!take(end)) {
      malformed(fmt::format("a {} is missing", end));
    }
    return taken;
  }

  char32_t take_character() {
    utf8proc_int32_t point = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest_.data()),
                                        std::ssize(rest_), &point);
    if (bytes <= 0) {
      malformed(rest_.empty() ? "it ends too early" : "it is not UTF-8");
    }
    rest_.remove_prefix(bytes);
    return point;
  }

  [[nodiscard]] int deeper(int nesting) const {
    if (nesting == kMaxNesting) {
      refuse(fmt::format("groups and repetitions nested more than {} deep", kMaxNesting));
    }
    return nesting + 1;
  }

  static void adopt(Node& parent, Node child) {
    parent.nesting = std::max(parent.nesting, child.nesting);
    parent.children.push_back(std::move(child));
  }

  Node choice(int depth) {
    Node result{.kind = Kind::Choice};
    do {
      Node sequence;
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
        if (std::optional<Node> item = take("(") ? group(deeper(depth)) : atom()) {
          adopt(sequence, repeated(std::move(*item)));
        }
      }
      adopt(result, std::move(sequence));
    } while (take("|"));
    return result;
  }

  // Nothing for a group that only sets flags, which hold to the end of the enclosing one.
  std::optional<Node> group(int depth) {
    const Flags outer = flags_;
    if (take("?=") || take("?!") || take("?<=") || take("?<!")) {
      refuse("look-around");
    } else if (take("?P=")) {
      refuse("a backreference");
    } else if (take("?>")) {
      refuse("an atomic group");
    } else if (take("?P<") || take("?<")) {
      group_name();
    } else if (take("?") && !take(":")) {
      set_flags();
      if (take_character() == ')') {
        return std::nullopt;
      }
    }
    Node inner = choice(depth);
    if (!take(")")) {
      malformed("a ) is missing");
    }
    flags_ = outer;
    inner.nesting = deeper(inner.nesting);
    return inner;
  }

  void group_name() {
    const std::string_view name = take_until(">");
    const auto may_start = [](unsigned char byte) {
      return is_letter(byte) || byte == '_' || byte >= 0x80;
    };
    const auto may_follow = [&](unsigned char byte) {
      return may_start(byte) || is_digit(byte) || byte == '.' || byte == '[' || byte == ']';
    };
    if (name.empty() || !may_start(name[0]) || !std::ranges::all_of(name, may_follow) ||
        !names_.insert(name).second) {
      malformed("a group's name is invalid or repeated");
    }
  }

  void set_flags() {
    std::u32string seen;
    do {
      const bool is_on = seen.find('-') == std::u32string::npos;
      const char32_t flag = take_character();
      if (flag == 'i') {
        flags_.ignores_case = is_on;
      } else if (flag == 'm') {
        flags_.is_multiline = is_on;
      } else if (flag == 's') {
        flags_.dot_takes_newline = is_on;
      } else if (flag == 'u') {
        flags_.is_unicode = is_on;
      } else if (flag == 'x' || flag == 'R') {
        refuse(fmt::format("the flag {}", static_cast<char>(flag)));
      } else if (flag != 'U' && flag != '-') {  // Greed does not change whether a text matches.
        malformed("an unknown flag");
      }
      if (seen.find(flag) != std::u32string::npos) {
        malformed("a repeated flag");
      }
      seen += flag;
    } while (seen.back() == '-' || !(rest_.starts_with(':') || rest_.starts_with(')')));
  }

  Node repeated(Node item) {
    while (true) {
      Node repeat{.kind = Kind::Repeat};
      if (take("+")) {
        repeat.fewest = 1;
      } else if (take("?")) {
        repeat.most = 1;
      } else if (take("{")) {
        read_counts(repeat);
      } else if (!take("*")) {
        return item;
      }
      take("?");  // A lazy repetition matches the same texts.
      repeat.nesting = deeper(item.nesting);
      repeat.children.push_back(std::move(item));
      item = std::move(repeat);
    }
  }

  void read_counts(Node& repeat) {
    repeat.fewest = repeat.most = count();
    if (take(",")) {
      repeat.most = rest_.starts_with('}') ? kUnbounded : count();
    }
    if (!take("}")) {
      malformed("a } is missing");
    }
    if (repeat.most != kUnbounded && repeat.most < repeat.fewest) {
      malformed("a repetition's counts descend");
    }
  }

  int count() {
    take_bytes(rest_.find_first_not_of(' '));
    const std::string_view digits = take_bytes(rest_.find_first_not_of("0123456789"));
    take_bytes(rest_.find_first_not_of(' '));
    if (digits.empty()) {
      malformed("a repetition lacks its count");
    }
    int value = kMaxRepetition + 1;  // It stays so if the digits overflow.
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (value > kMaxRepetition) {
      refuse(fmt::format("a repetition count above {}", kMaxRepetition));
    }
    return value;
  }

  Node atom() {
    if (take("^")) {
      return {.kind = Kind::Anchor, .place = flags_.is_multiline ? kLineStart : kTextStart};
    }
    if (take("$")) {
      return {.kind = Kind::Anchor, .place = flags_.is_multiline ? kLineEnd : kTextEnd};
    }
    if (take("\\A")) {
      return {.kind = Kind::Anchor, .place = kTextStart};
    }
    if (take("\\z")) {
      return {.kind = Kind::Anchor, .place = kTextEnd};
    }
    if (std::string_view("*+?{").find(rest_[0]) != std::string_view::npos) {
      malformed("there is nothing to repeat");
    }
    CodePoints set = characters();
    if (!flags_.is_unicode && !set.empty() && set.back().last >= 0x80) {
      refuse("anything that matches more than ASCII under (?-u)");
    }
    return {.kind = Kind::Character, .characters = std::move(set)};
  }

  CodePoints characters() {
    if (take(".")) {
      return complement(flags_.dot_takes_newline ? CodePoints{} : CodePoints{{'\n', '\n'}});
    }
    if (take("[")) {
      return bracketed_class();
    }
    if (std::optional<CodePoints> set = escaped_class()) {
      return std::move(*set);
    }
    const char32_t point = literal();
    return finished({{point, point}}, false);
  }

  // Other cases are added first, so that (?i)[^a] excludes A.
  CodePoints finished(CodePoints set, bool is_negated) {
    budget_.spend(set.size() * kStepsPerRange);
    if (flags_.ignores_case) {
      set = with_other_cases(set, flags_.is_unicode);
      budget_.spend(set.capacity() * kStepsPerRange);
    }
    if (!is_negated) {
      return set;
    }
    set = complement(set);
    // Rust's crate takes the gap between these two for a range that includes them.
    if (std::ranges::any_of(set,
                            [](Range gap) { return gap.first == 0xD800 && gap.last == 0xDFFF; })) {
      refuse("a negated class with U+D7FF and U+E000 in two ranges; join them into one");
    }
    return set;
  }

  CodePoints bracketed_class() {
    const bool is_negated = take("^");
    CodePoints set;
    while (take("-")) {
      set.push_back({'-', '-'});
    }
    if (set.empty() && take("]")) {
      set.push_back({']', ']'});
    }
    while (!take("]")) {
      if (rest_.empty()) {
        malformed("a ] is missing");
      }
      const CodePoints item = class_item();
      set.insert(set.end(), item.begin(), item.end());
    }
    return finished(normalized(std::move(set)), is_negated);
  }

  CodePoints class_item() {
    if (take("&&") || take("--") || take("~~")) {
      refuse("a class set operation (&&, -- or ~~)");
    }
    if (take("[")) {
      return named_class();
    }
    std::optional<CodePoints> set = escaped_class();
    const char32_t first = set ? 0 : literal();
    if (rest_.starts_with("-]") || rest_.starts_with("--") || !take("-")) {
      return std::move(set).value_or(CodePoints{{first, first}});
    }
    if (set || escaped_class()) {
      malformed("a range must be between two characters");
    }
    const char32_t last = literal();
    if (last < first) {
      malformed("a range descends");
    }
    return {{first, last}};
  }

  CodePoints named_class() {
    const bool is_negated = take(":^");
    if (is_negated || take(":")) {
      CodePoints set = posix_class(rest_.substr(0, rest_.find(":]")));
      if (!set.empty()) {
        take_until(":]");
        return finished(std::move(set), is_negated);
      }
    }
    refuse("a nested class other than POSIX's; write \\[ for a bracket");
  }

  std::optional<CodePoints> escaped_class() {
    if (rest_.size() < 2 || rest_[0] != '\\' ||
        std::string_view("dswpDSWP").find(rest_[1]) == std::string_view::npos) {
      return std::nullopt;
    }
    const char written = take_bytes(2)[1];
    const auto letter = static_cast<char>(written | 0x20);
    if (letter != 'p') {
      return finished(perl_class(letter, flags_.is_unicode), written != letter);
    }
    if (!flags_.is_unicode || rest_.empty()) {
      malformed("\\p needs a name, and the flag u");
    }
    CodePoints set = general_category(take("{") ? take_until("}") : take_bytes(1));
    if (set.empty()) {
      refuse("a Unicode property other than a general category such as \\p{L} or \\p{Lu}");
    }
    return finished(std::move(set), written != letter);
  }

  char32_t literal() {
    if (!take("\\")) {
      return take_character();
    }
    const char32_t point = take_character();
    if (const auto at = std::u32string_view(U"afnrtv").find(point); at != std::u32string::npos) {
      return std::u32string_view(U"\a\f\n\r\t\v")[at];
    }
    if (const auto at = std::u32string_view(U"xuU").find(point); at != std::u32string::npos) {
      return hexadecimal(std::size_t{2} << at);
    }
    if (is_digit(point) || point == 'k') {
      refuse("a backreference or an octal escape");
    }
    if (point == 'b' || point == 'B' || point == '<' || point == '>') {
      refuse(fmt::format(R"(the word boundary \{}; try (^|\W) before a word and (\W|$) after it)",
                         static_cast<char>(point)));
    }
    if (is_letter(point) || point >= 0x80) {
      malformed("an unknown escape");
    }
    return point;
  }

  char32_t hexadecimal(std::size_t width) {
    const bool has_braces = take("{");
    const std::string_view digits = has_braces ? take_until("}") : take_bytes(width);
    std::uint32_t point = kLastCodePoint + 1;  // It stays so if the digits overflow.
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), digits.data() + digits.size(), point, 16).ptr != end ||
        (!has_braces && digits.size() < width) || point > kLastCodePoint ||
        (point >= 0xD800 && point <= 0xDFFF)) {
      malformed("a hexadecimal escape is no code point");
    }
    return point;
  }

  std::string_view text_;
  std::string_view rest_;
  Budget& budget_;
  Flags flags_;
  std::set<std::string_view> names_;
};

}  // namespace

Node parse_regex(std::string_view text, Budget& budget) {
  return Parser(text, budget).parse();
}

}  // namespace vc::pattern
