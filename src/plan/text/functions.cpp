#include "plan/text/functions.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "core/host_column.h"
#include "ops/keys.h"
#include "plan/tabulate.h"
#include "plan/text/recoding.h"
#include "plan/text/string_index.h"

namespace vc {
namespace {

using enum Function;

// Up to here, comparing with each member beats a search.
constexpr std::size_t kFewMembers = 4;
// The host searches one dictionary for the strings of another only where that is a small part of
// the work.
constexpr std::uint64_t kRowsASearch = 64;
constexpr std::uint64_t kMostSearches = 4096;

bool is_searchable(const Strings& strings) {
  return strings.is_sorted && strings.host;
}

// The codes of the sorted strings that equal the text: one, or none where it would be.
std::pair<std::uint64_t, std::uint64_t> codes_equal_to(const Strings& strings,
                                                       std::string_view text) {
  const HostStrings& host = *strings.host;
  const auto codes = std::views::iota(std::int64_t{0}, static_cast<std::int64_t>(host.count));
  const std::uint64_t first =
      std::ranges::partition_point(codes, [&](std::int64_t code) { return host[code] < text; }) -
      codes.begin();
  return {first, first + (first < host.count && host[first] == text ? 1 : 0)};
}

Function mirrored(Function comparison) {
  constexpr std::array kMirrored = {Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual};
  return kMirrored.at(static_cast<int>(comparison) - static_cast<int>(Equal));
}

// Among sorted strings, a literal is a code or lies between two.
ValueId compare_codes(Program& program,
                      Function comparison,
                      const Typed& text,
                      std::string_view literal) {
  const auto [first, end] = codes_equal_to(*text.strings, literal);
  const std::uint64_t count = text.strings->count();
  const ValueId code = full_range(program[text.id].type).contains(count)
                           ? text.id
                           : program.convert(text.id, Type::Int64);
  if (comparison == Equal || comparison == NotEqual) {
    return program.apply(comparison, code, first != end ? first : count);
  }
  const bool is_below = comparison == Less || comparison == LessEqual;
  return program.apply(is_below ? Less : GreaterEqual, code,
                       comparison == Less || comparison == GreaterEqual ? first : end);
}

ValueId compare_with_one(Flow& flow, Function comparison, const Typed& text, const Strings& one) {
  if (is_searchable(*text.strings)) {
    return compare_codes(flow.program, comparison, text, (*one.host)[0]);
  }
  return map_strings(flow, text, [&](Flow& in, const Span& span) {
    const Span literal{.bytes = one.bytes,
                       .begin = in.program.number(Type::Int64, 0),
                       .size = in.program.number(Type::Int64, (*one.host)[0].size())};
    return compare_spans(in, comparison, span, literal);
  });
}

// The right strings are the odd numbers, and each left one is one of those or lies between two.
ValueId compare_dictionaries(Flow& flow, Function comparison, const Typed& a, const Typed& b) {
  std::vector<std::int64_t> places(a.strings->count());
  for (std::size_t code = 0; code < places.size(); ++code) {
    const auto [first, end] = codes_equal_to(*b.strings, (*a.strings->host)[code]);
    places[code] = static_cast<std::int64_t>(first + end);
  }
  Program& program = flow.program;
  const ValueId odd =
      program.apply(Add, program.apply(Multiply, program.convert(b.id, Type::Int64), 2), 1);
  return program.apply(comparison, {flow.fetch(make_host_column(places), a.id), odd});
}

ValueId match(Flow& flow, Span span, const Expr& call) {
  if (call.function != StartsWith && call.function != EndsWith) {
    return matches(flow, span, *call.automaton);
  }
  Program& program = flow.program;
  const std::string& literal = call.arguments[1]->literals[0].text;
  const ValueId size = program.smaller(span.size, program.number(Type::Int64, literal.size()));
  if (call.function == EndsWith) {
    span.begin = program.apply(Add, {span.begin, program.apply(Subtract, {span.size, size})});
  }
  span.size = size;
  return literal.size() <= kMostPackedBytes ? is_short_text(flow, span, literal)
                                            : matches(flow, span, *call.automaton);
}

// Only where each string begins and ends changes.
Typed slice(Flow& flow, const Typed& whole, const Expr& call) {
  Typed text = without_unused_strings(flow, whole, false);
  const Strings& strings = *text.strings;
  const Int128 longest = strings.longest;
  const Int128 offset = call.arguments[1]->literals[0].scalar.integer;
  const Scalar& length = call.arguments[2]->literals[0].scalar;
  Flow each = flow.fresh(strings.count());
  each.note("let", [&] { return to_string(call); });
  Program& program = each.program;
  const Span span = Span::of_each(each, strings);
  const bool counts_chars = text.type.kind == Kind::String;
  const ValueId zero = program.number(Type::Int64, 0);
  ValueId origin = zero;
  if (offset < 0) {
    origin = counts_chars ? count_chars(each, span) : span.size;
  }
  const auto position = [&](Int128 distance) {
    const ValueId number =
        program.larger(program.apply(Add, origin, std::clamp(distance, -longest, longest)), zero);
    return program.apply(Add, {span.begin, counts_chars ? find_char(each, span, number)
                                                        : program.smaller(number, span.size)});
  };
  const ValueId begin = offset == 0 ? span.begin : position(offset);
  const Table ends = each.collect(std::array{
      begin, length.valid ? position(offset + length.integer) : each.load(strings.ends)});
  text.strings = std::make_shared<const Strings>(Strings{.bytes = strings.bytes,
                                                         .begins = ends.columns[0],
                                                         .ends = ends.columns[1],
                                                         .longest = strings.longest});
  return text;
}

}  // namespace

Typed lower_text_call(const Site& site, const Typed& text) {
  const Function function = site.expr.function;
  const bool needs_chars = function == Matches || function == Like || function == LenChars;
  if (text.type != Type::Null &&
      (needs_chars ? text.type.kind != Kind::String : !text.type.is_text())) {
    site.refuse(text.type, needs_chars ? "a string" : "a string or binary");
  }
  const DataType type =
      function == Substring ? text.type : DataType(site.expr.automaton ? Type::Bool : Type::Int64);
  if (site.flow == nullptr) {
    return Typed::unknown(site.program, type);
  }
  if (text.type == Type::Null) {
    return Typed::of_literal(site.program, Literal::null(type));
  }
  if (function == Substring) {
    return slice(*site.flow, text, site.expr);
  }
  return {.type = type, .id = map_strings(*site.flow, text, [&](Flow& flow, const Span& span) {
                          if (site.expr.automaton) {
                            return match(flow, span, site.expr);
                          }
                          return function == LenChars ? count_chars(flow, span) : span.size;
                        })};
}

ValueId compare_text(const Site& site, const Typed& a, const Typed& b) {
  Program& program = site.program;
  if (site.flow == nullptr || !a.strings || !b.strings) {
    return program.constant(Scalar::null(Type::Bool));
  }
  Flow& flow = *site.flow;
  const Function comparison = site.expr.function;
  const auto is_one = [](const Typed& text) {
    return text.strings->count() == 1 && is_searchable(*text.strings);
  };
  if (is_one(b)) {
    return program.null_like(compare_with_one(flow, comparison, a, *b.strings), b.id);
  }
  if (is_one(a)) {
    return program.null_like(compare_with_one(flow, mirrored(comparison), b, *a.strings), a.id);
  }
  if (a.strings == b.strings && a.strings->is_sorted) {
    return program.apply(comparison,
                         {program.convert(a.id, Type::Int64), program.convert(b.id, Type::Int64)});
  }
  if (is_searchable(*a.strings) && is_searchable(*b.strings) &&
      a.strings->count() <= std::min(flow.rows() / kRowsASearch, kMostSearches)) {
    return compare_dictionaries(flow, comparison, a, b);
  }
  const Span left = Span::of(flow, *a.strings, a.id);
  const Span right = Span::of(flow, *b.strings, b.id);
  return program.null_like(program.null_like(compare_spans(flow, comparison, left, right), a.id),
                           b.id);
}

Typed choose_text(const Site& site,
                  ValueId condition,
                  const Typed& a,
                  const Typed& b,
                  const DataType& shared) {
  Program& program = site.program;
  if (site.flow == nullptr) {
    return Typed::unknown(program, shared);
  }
  const MergedStrings merged(
      *site.flow, std::array{a.strings ? a.strings : b.strings, b.strings ? b.strings : a.strings});
  const auto code_of = [&](const Typed& text) {
    return text.strings ? merged.code_of(*site.flow, text)
                        : program.convert(text.id, code_type(merged.strings()->count()));
  };
  return {.type = shared,
          .id = program.apply(IfElse, {condition, code_of(a), code_of(b)}),
          .strings = merged.strings()};
}

ValueId is_among_text(const Site& site, const Typed& text) {
  Program& program = site.program;
  if (site.flow == nullptr) {
    return Typed::unknown(program, Type::Bool).id;
  }
  std::vector<std::string_view> members;
  for (const Literal& member : site.expr.literals) {
    if (member.scalar.valid) {
      members.emplace_back(member.text);
    }
  }
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
  if (!is_searchable(*text.strings) && !members.empty()) {
    const StringIndex index(*site.flow, make_sorted_strings(members));
    return program.apply(Less, index.find(*site.flow, text, members.size()), members.size());
  }
  std::vector<Scalar> codes;
  for (const std::string_view member : members) {
    if (const auto [first, end] = codes_equal_to(*text.strings, member); first != end) {
      codes.push_back(Scalar::of_integer(Type::UInt64, first));
    }
  }
  if (codes.empty() || codes.size() > kFewMembers) {
    return tabulated(site, text.id,
                     [&](Program& own, ValueId code) { return lower_is_in(own, code, codes); });
  }
  ValueId found = program.apply(Equal, text.id, codes[0].integer);
  for (const Scalar& code : std::span(codes).subspan(1)) {
    found = program.apply(Or, {found, program.apply(Equal, text.id, code.integer)});
  }
  return found;
}

}  // namespace vc
