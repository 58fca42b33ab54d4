// Functions of each row's run of bytes, however long it is.
#pragma once

#include "plan/flow.h"

namespace vc {

// Its values are i64 and never null. A null string has no bytes.
struct Span {
  Column bytes;
  ValueId begin = 0;
  ValueId size = 0;

  static Span of(Flow& flow, const Strings& strings, ValueId code);
  // For a flow with a row for each of the strings.
  static Span of_each(Flow& flow, const Strings& strings);
  // Without its first `count` bytes, which it has.
  [[nodiscard]] Span after(Program& program, ValueId count) const;
};

// A function of each row's string that is null where the string is. If there are fewer strings than
// rows, it is computed once for each string.
ValueId map_strings(Flow& flow,
                    const Typed& text,
                    const std::function<ValueId(Flow&, const Span&)>& compute);

// How many bytes first_bytes() tells exactly.
inline constexpr std::size_t kMostPackedBytes = 7;

// As the functions of Op::Bytes. Counts and offsets are i64.
ValueId first_bytes(Flow& flow, const Span& span);
ValueId hash_bytes(Flow& flow, const Span& span, std::uint64_t seed);
ValueId count_chars(Flow& flow, const Span& span);
ValueId find_char(Flow& flow, const Span& span, ValueId number);
ValueId common_prefix(Flow& flow, const Span& a, const Span& b);
ValueId matches(Flow& flow, const Span& span, const Automaton& automaton);

// Whether it is this text, which has at most kMostPackedBytes.
ValueId is_short_text(Flow& flow, const Span& span, std::string_view text);

// Where a string lies beside a pivot. Strings rise as their `place` and then their `next` do.
struct Placing {
  ValueId same = 0;   // The bytes that the two share.
  ValueId place = 0;  // An i64 from 0 to twice the longest, plus one.
  ValueId next = 0;   // The first_bytes() after those.
};
Placing place_beside(Flow& flow, const Span& own, const Span& pivot, std::uint64_t longest);

// A u64 that never falls as the strings rise, and is null where they are. It skips what they share
// with a typical one, so it tells most paths and addresses apart.
ValueId rough_order(Flow& flow, const Typed& text);

// Two u64 that compare as the spans do.
std::array<ValueId, 2> deciding_words(Flow& flow, const Span& a, const Span& b);
ValueId compare_spans(Flow& flow, Function comparison, const Span& a, const Span& b);

}  // namespace vc
