#include "plan/text/spans.h"

#include <array>
#include <bit>

#include "plan/text/long_rows.h"

namespace vc {
namespace {

using enum Function;

Span between(Program& program, const Strings& strings, ValueId begin, ValueId end) {
  const ValueId size =
      program.bounded(program.apply(Subtract, {end, begin}), {.min = 0, .max = strings.longest});
  return {.bytes = strings.bytes,
          .begin = program.apply(FillNull, begin, 0),
          .size = program.apply(FillNull, size, 0)};
}

// The size of the part that the row's own thread reads: none of a long span.
ValueId own_size(Flow& flow, ValueId size) {
  Program& program = flow.program;
  const std::uint64_t limit = flow.driver().tuning().piece_bytes;
  if (program[size].range.max <= Int128{limit}) {
    return size;
  }
  return program.bounded(program.apply(IfElse, {program.apply(Greater, size, limit),
                                                program.number(Type::Int64, 0), size}),
                         {.min = 0, .max = limit});
}

// The pieces hold where their owner begins first.
Span span_of(LongRows::Pieces& pieces, const Column& bytes) {
  return {.bytes = bytes,
          .begin = pieces.flow.program.apply(Add, {pieces.flow.held[0], pieces.offset}),
          .size = pieces.size};
}

// An i64 from 0 to `size`.
ValueId as_count(Program& program, ValueId count, ValueId size) {
  return program.bounded(program.convert(count, Type::Int64),
                         {.min = 0, .max = program[size].range.max});
}

ValueId count_of(Flow& flow,
                 Function function,
                 const Span& span,
                 ValueId third,
                 const Column* others = nullptr) {
  const Range range{.min = 0, .max = flow.program[span.size].range.max};
  return flow.program.convert(
      flow.read_bytes(function, span.bytes, {span.begin, own_size(flow, span.size), third}, range,
                      others),
      Type::Int64);
}

// What the piece nearest the start has found, as a distance from its owner's end; or else the end.
ValueId first_found(Flow& flow,
                    LongRows& rows,
                    LongRows::Pieces& pieces,
                    ValueId offset,
                    ValueId is_found,
                    ValueId size) {
  Program& program = pieces.flow.program;
  const ValueId distance = program.apply(
      Subtract, {pieces.flow.held.back(), program.apply(Add, {pieces.offset, offset})});
  const ValueId farthest = rows.largest(
      pieces, program.apply(IfElse, {is_found, as_count(program, distance, pieces.flow.held.back()),
                                     program.number(Type::Int64, 0)}));
  return as_count(flow.program, flow.program.apply(Subtract, {size, farthest}), size);
}

ValueId run_from(Flow& flow, const Span& span, ValueId state, const Automaton& automaton) {
  return flow.run_automaton(
      span.bytes, {span.begin, span.size, flow.program.convert(state, Type::Int64)}, automaton);
}

// A pass for each piece of the longest.
Column run_in_turn(Flow& rows,
                   const Column& bytes,
                   const Automaton& automaton,
                   std::uint64_t passes) {
  Program& program = rows.program;
  const std::uint64_t limit = rows.driver().tuning().piece_bytes;
  const Span whole{.bytes = bytes, .begin = rows.held[2], .size = rows.held[1]};
  ValueId state = program.number(Type::Int64, automaton.start);
  Column states;
  for (std::uint64_t pass = 0; pass < passes; ++pass) {
    Span piece = whole.after(
        program, program.smaller(whole.size, program.number(Type::Int64, Int128{pass} * limit)));
    piece.size = program.smaller(piece.size, program.number(Type::Int64, limit));
    states = rows.column(run_from(rows, piece, state, automaton));
    state = rows.load(states);
  }
  return states;
}

// Each piece runs from every state, which gives it a map of states. A scan composes the maps. That
// of a first piece ignores its argument, so nothing carries over from one string to the next.
Column run_side_by_side(LongRows& rows,
                        const Column& bytes,
                        const Automaton& automaton,
                        std::uint64_t most_pieces) {
  LongRows::Pieces pieces = rows.cut();
  const Span piece = span_of(pieces, bytes);
  const Table listed = pieces.flow.collect(std::array{piece.begin, piece.size, pieces.number});
  const std::uint64_t states = automaton.states();
  Flow cells = pieces.flow.fresh(listed.rows * states);
  Program& program = cells.program;
  const ValueId index = program.apply(FloorDivide, cells.row_index(), states);
  const ValueId row_start = program.apply(Multiply, index, states);
  const ValueId number = cells.fetch(listed.columns[2], index);
  const ValueId from = program.apply(
      IfElse, {program.apply(Equal, number, 0), program.number(Type::Int64, automaton.start),
               program.apply(Rem, cells.row_index(), states)});
  const Span span{.bytes = bytes,
                  .begin = cells.fetch(listed.columns[0], index),
                  .size = cells.fetch(listed.columns[1], index)};
  Column maps = cells.column(program.convert(run_from(cells, span, from, automaton), Type::Int32));
  for (std::uint64_t distance = 1; distance < most_pieces; distance *= 2) {
    const ValueId earlier = program.apply(
        NullUnless, {program.apply(Subtract, cells.row_index(), Int128{distance} * states),
                     program.apply(GreaterEqual, number, distance)});
    const ValueId through =
        program.apply(Add, {row_start, program.convert(cells.fetch(maps, earlier), Type::Int64)});
    maps = cells.column(cells.fetch(maps, program.apply(FillNull, {through, cells.row_index()})));
  }
  pieces.flow.filter(pieces.is_last);
  return pieces.flow.column(pieces.flow.program.convert(
      pieces.flow.fetch(maps, pieces.flow.program.apply(Multiply, pieces.flow.row_index(), states)),
      Type::UInt64));
}

}  // namespace

Span Span::of(Flow& flow, const Strings& strings, ValueId code) {
  const ValueId begin = flow.fetch(strings.begins, code);
  return between(flow.program, strings, begin, flow.fetch(strings.ends, code));
}

Span Span::of_each(Flow& flow, const Strings& strings) {
  const ValueId begin = flow.load(strings.begins);
  return between(flow.program, strings, begin, flow.load(strings.ends));
}

Span Span::after(Program& program, ValueId count) const {
  return {.bytes = bytes,
          .begin = program.apply(Add, {begin, count}),
          .size = as_count(program, program.apply(Subtract, {size, count}), size)};
}

ValueId map_strings(Flow& flow,
                    const Typed& text,
                    const std::function<ValueId(Flow&, const Span&)>& compute) {
  const Strings& strings = *text.strings;
  if (strings.count() <= flow.rows() / 2) {
    Flow each = flow.fresh(strings.count());
    each.note("scan", [] { return "a column's strings, once each"; });
    return flow.fetch(each.column(compute(each, Span::of_each(each, strings))), text.id);
  }
  return flow.program.null_like(compute(flow, Span::of(flow, strings, text.id)), text.id);
}

ValueId first_bytes(Flow& flow, const Span& span) {
  const ValueId size = flow.program.smaller(span.size, flow.program.number(Type::Int64, 8));
  return flow.read_bytes(FirstBytes, span.bytes, {span.begin, size}, full_range(Type::UInt64));
}

ValueId hash_bytes(Flow& flow, const Span& span, std::uint64_t seed) {
  const auto hash_from = [](Flow& in, const Span& part, ValueId start) {
    return in.read_bytes(HashBytes, part.bytes, {part.begin, own_size(in, part.size), start},
                         full_range(Type::UInt64));
  };
  const ValueId hash = hash_from(flow, span, flow.program.number(Type::Int64, seed));
  std::optional<LongRows> rows = LongRows::find(flow, span.size, {span.begin});
  if (!rows) {
    return hash;
  }
  LongRows::Pieces pieces = rows->cut();
  Program& program = pieces.flow.program;
  const ValueId own_seed =
      program.apply(Mix, {program.apply(Add, program.convert(pieces.number, Type::UInt64), seed)});
  const ValueId total = rows->total(pieces, hash_from(pieces.flow, span_of(pieces, span.bytes),
                                                      program.convert(own_seed, Type::Int64)));
  return flow.program.apply(FillNull, {total, hash});
}

ValueId count_chars(Flow& flow, const Span& span) {
  const Range range{.min = 0, .max = flow.program[span.size].range.max};
  ValueId count =
      flow.read_bytes(CountChars, span.bytes, {span.begin, own_size(flow, span.size)}, range);
  if (std::optional<LongRows> rows = LongRows::find(flow, span.size, {span.begin})) {
    LongRows::Pieces pieces = rows->cut();
    count = flow.program.apply(
        FillNull,
        {rows->total(pieces, count_chars(pieces.flow, span_of(pieces, span.bytes))), count});
  }
  return as_count(flow.program, count, span.size);
}

ValueId find_char(Flow& flow, const Span& span, ValueId number) {
  const ValueId own = count_of(flow, FindChar, span, number);
  std::optional<LongRows> rows = LongRows::find(flow, span.size, {span.begin, number, span.size});
  if (!rows) {
    return own;
  }
  LongRows::Pieces pieces = rows->cut();
  Flow& each = pieces.flow;
  Program& program = each.program;
  const Span piece = span_of(pieces, span.bytes);
  const Column counts = each.column(count_chars(each, piece));
  const Column totals = each.running_total(
      counts, Type::Int64, {.min = 0, .max = each.rows() * counts.statistics.range.max});
  const auto before = [&](ValueId row) {
    return program.apply(Subtract, {each.fetch(totals, row), each.fetch(counts, row)});
  };
  const ValueId passed =
      program.apply(Subtract, {before(each.row_index()),
                               before(program.apply(Subtract, {each.row_index(), pieces.number}))});
  const ValueId wanted = program.apply(Subtract, {each.held[1], passed});
  const ValueId is_here = program.apply(And, {program.apply(GreaterEqual, wanted, 0),
                                              program.apply(Less, {wanted, each.load(counts)})});
  return flow.program.apply(
      FillNull,
      {first_found(flow, *rows, pieces, find_char(each, piece, wanted), is_here, span.size), own});
}

ValueId common_prefix(Flow& flow, const Span& a, const Span& b) {
  const Span both{.bytes = a.bytes, .begin = a.begin, .size = flow.program.smaller(a.size, b.size)};
  const ValueId own = count_of(flow, CommonPrefix, both, b.begin, &b.bytes);
  std::optional<LongRows> rows = LongRows::find(flow, both.size, {a.begin, b.begin, both.size});
  if (!rows) {
    return own;
  }
  LongRows::Pieces pieces = rows->cut();
  Program& program = pieces.flow.program;
  const Span other{.bytes = b.bytes,
                   .begin = program.apply(Add, {pieces.flow.held[1], pieces.offset}),
                   .size = pieces.size};
  const ValueId same = common_prefix(pieces.flow, span_of(pieces, a.bytes), other);
  return flow.program.apply(
      FillNull,
      {first_found(flow, *rows, pieces, same, program.apply(Less, {same, pieces.size}), both.size),
       own});
}

ValueId matches(Flow& flow, const Span& span, const Automaton& automaton) {
  Program& program = flow.program;
  const Span own{.bytes = span.bytes, .begin = span.begin, .size = own_size(flow, span.size)};
  ValueId state = run_from(flow, own, program.number(Type::Int64, automaton.start), automaton);
  if (std::optional<LongRows> rows = LongRows::find(flow, span.size, {span.begin})) {
    const std::uint64_t pieces =
        ceil_div(program[span.size].range.max, flow.driver().tuning().piece_bytes);
    const Column states = pieces <= automaton.states()
                              ? run_in_turn(rows->rows(), span.bytes, automaton, pieces)
                              : run_side_by_side(*rows, span.bytes, automaton, pieces);
    state = program.apply(FillNull, {rows->in_flow(states), state});
  }
  return program.apply(And, {program.apply(NotEqual, state, 0),
                             program.apply(LessEqual, state, automaton.last_accepting)});
}

ValueId is_short_text(Flow& flow, const Span& span, std::string_view text) {
  std::uint64_t packed = text.size();
  for (std::size_t i = 0; i < text.size(); ++i) {
    packed |= std::uint64_t{static_cast<std::uint8_t>(text[i])} << (56 - (8 * i));
  }
  return flow.program.apply(Equal, first_bytes(flow, span), packed);
}

Placing place_beside(Flow& flow, const Span& own, const Span& pivot, std::uint64_t longest) {
  Program& program = flow.program;
  const ValueId same = common_prefix(flow, own, pivot);
  const ValueId next = first_bytes(flow, own.after(program, same));
  // Below the pivot, more in common comes later. Above it, more in common comes sooner.
  const ValueId is_above =
      program.apply(Greater, {next, first_bytes(flow, pivot.after(program, same))});
  const ValueId mirrored =
      program.apply(Subtract, {program.number(Type::Int64, (2 * Int128{longest}) + 1), same});
  return {.same = same, .place = program.apply(IfElse, {is_above, mirrored, same}), .next = next};
}

ValueId rough_order(Flow& flow, const Typed& text) {
  const Strings& strings = *text.strings;
  // One string might be a null's, or empty.
  Flow one = flow.fresh(1);
  one.note("let", [] { return "a typical string"; });
  const auto candidate = [&](std::uint64_t third) {
    return Span::of(one, strings, one.program.number(Type::Int64, third * strings.count() / 3));
  };
  const Span a = candidate(1);
  const Span b = candidate(2);
  const ValueId is_longer = one.program.apply(Greater, {a.size, b.size});
  const Table pivot =
      one.collect(std::array{one.program.apply(IfElse, {is_longer, a.begin, b.begin}),
                             one.program.apply(IfElse, {is_longer, a.size, b.size})});
  return map_strings(flow, text, [&](Flow& rows, const Span& own) {
    Program& program = rows.program;
    const ValueId first = program.number(Type::Int64, 0);
    const Placing placing = place_beside(rows, own,
                                         {.bytes = strings.bytes,
                                          .begin = rows.fetch(pivot.columns[0], first),
                                          .size = rows.fetch(pivot.columns[1], first)},
                                         strings.longest);
    const int bits = std::bit_width((2 * strings.longest) + 1);
    const ValueId place = program.convert(placing.place, Type::UInt64);
    return program.apply(Add, {program.apply(Multiply, place, Int128{1} << (64 - bits)),
                               program.apply(ShiftRight, placing.next, bits)});
  });
}

std::array<ValueId, 2> deciding_words(Flow& flow, const Span& a, const Span& b) {
  const ValueId same = common_prefix(flow, a, b);
  return {first_bytes(flow, a.after(flow.program, same)),
          first_bytes(flow, b.after(flow.program, same))};
}

ValueId compare_spans(Flow& flow, Function comparison, const Span& a, const Span& b) {
  Program& program = flow.program;
  if (comparison == Equal || comparison == NotEqual) {
    const ValueId is_as_long = program.apply(Equal, {a.size, b.size});
    const Span read{
        .bytes = a.bytes,
        .begin = a.begin,
        .size = program.apply(IfElse, {is_as_long, a.size, program.number(Type::Int64, 0)})};
    const ValueId is_equal = program.apply(
        And, {is_as_long, program.apply(Equal, {common_prefix(flow, read, b), a.size})});
    return comparison == Equal ? is_equal : program.apply(Not, {is_equal});
  }
  const auto [left, right] = deciding_words(flow, a, b);
  return program.apply(comparison, {left, right});
}

}  // namespace vc
