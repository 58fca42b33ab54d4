#include "plan/text/conversion.h"

#include <array>

#include "core/host_column.h"
#include "ops/keys.h"
#include "plan/text/spans.h"

namespace vc {
namespace {

using enum Function;

// As many digits as always fit an i64.
constexpr int kWordDigits = 18;

// The number in up to kWordDigits digits that have `later` more after them.
ValueId read_digits(Flow& flow, const Span& span, int later) {
  Program& program = flow.program;
  const ValueId zero = program.number(Type::Int64, 0);
  const ValueId end = program.larger(program.apply(Subtract, span.size, later), zero);
  const ValueId size =
      program.smaller(end, program.number(Type::Int64, later == 0 ? kWordDigits : 2));
  const ValueId begin = program.apply(Add, {span.begin, program.apply(Subtract, {end, size})});
  const Range range{.min = 0, .max = power_of_ten(static_cast<int>(program[size].range.max)) - 1};
  return flow.read_bytes(ReadDigits, span.bytes, {begin, size}, range);
}

// Each string has a slot of the same width, and ends where that does.
StringsPtr write_integers(Flow& each, ValueId integer) {
  Program& program = each.program;
  const Range range = program[integer].range;
  const ValueId is_negative = program.apply(Less, integer, 0);
  const ValueId word = program.convert(integer, Type::UInt64);
  const ValueId magnitude =
      program.apply(IfElse, {is_negative, program.apply(Negate, {word}), word});
  std::vector<std::int64_t> powers{1};
  ValueId digits = program.number(Type::Int64, 1);
  for (Int128 power = 10; power <= std::max(range.max, -range.min); power *= 10) {
    powers.push_back(static_cast<std::int64_t>(power));
    digits = program.apply(
        Add, {digits, program.convert(program.apply(GreaterEqual, magnitude, power), Type::Int64)});
  }
  powers.push_back(1);
  const std::uint64_t width = powers.size();
  const ValueId end = program.apply(Multiply, program.apply(Add, each.row_index(), 1), width);
  const ValueId size = program.apply(Add, {digits, program.convert(is_negative, Type::Int64)});
  const Table numbers =
      each.collect(std::array{magnitude, digits, program.apply(Subtract, {end, size}), end});

  Flow bytes = each.fresh(each.rows() * width);
  bytes.note("let", [] { return "the digits of integers"; });
  Program& writer = bytes.program;
  const ValueId owner = writer.apply(FloorDivide, bytes.row_index(), width);
  const ValueId place = writer.apply(Subtract, {writer.number(Type::Int64, width - 1),
                                                writer.apply(Rem, bytes.row_index(), width)});
  const ValueId power = writer.convert(bytes.fetch(make_host_column(powers), place), Type::UInt64);
  const ValueId digit = writer.apply(
      Rem, writer.apply(FloorDivide, {bytes.fetch(numbers.columns[0], owner), power}), 10);
  const ValueId byte =
      writer.apply(IfElse, {writer.apply(Less, {place, bytes.fetch(numbers.columns[1], owner)}),
                            writer.convert(writer.apply(Add, digit, '0'), Type::UInt8),
                            writer.number(Type::UInt8, '-')});
  return std::make_shared<const Strings>(Strings{.bytes = bytes.column(byte),
                                                 .begins = numbers.columns[2],
                                                 .ends = numbers.columns[3],
                                                 .longest = width});
}

}  // namespace

Exact parse_integers(Flow& flow, const Typed& text) {
  static const Automaton kInteger =
      compile_pattern(PatternKind::Regex, R"(\A[+-]?0*[0-9]{1,20}\z)");
  ExactMath math(flow.program);
  const auto digits = [&](int later) {
    return math.of_integer(map_strings(
        flow, text, [&](Flow& in, const Span& span) { return read_digits(in, span, later); }));
  };
  const Exact high = math.scale_up(digits(kWordDigits), kWordDigits);
  const Exact magnitude = math.add(high, digits(0));
  const ValueId is_negative = map_strings(flow, text, [](Flow& in, const Span& span) {
    return in.program.apply(Equal, in.program.apply(ShiftRight, first_bytes(in, span), 56), '-');
  });
  Exact number = math.choose(is_negative, math.negate(magnitude), magnitude);
  number.fits = map_strings(flow, text,
                            [](Flow& in, const Span& span) { return matches(in, span, kInteger); });
  return number;
}

Typed format_integers(Flow& flow, ValueId integer) {
  Program& program = flow.program;
  const Value value = program[integer];
  const bool is_dense = value.range.span() < flow.rows();
  Flow each = flow.fresh(is_dense ? value.range.span() + 1 : 0);
  ValueId number = 0;
  ValueId code = 0;
  if (is_dense) {
    // A string for each value of the range.
    const ValueId word = each.program.apply(
        Add, each.program.convert(each.row_index(), Type::UInt64), value.range.min);
    number = lower_from_word(each.program, value, word);
    code = lower_rank(program, integer, false);
  } else {
    // And else for each live row.
    each = flow.holding({program.apply(FillNull, integer, value.range.min), flow.row_index()})
               .materialized();
    if (each.rows() == 0) {
      return Typed::of_literal(program, Literal::null(DataType::text(Kind::String)));
    }
    number = each.held[0];
    code = flow.row_index();
    if (flow.is_filtered()) {
      code = program.apply(
          FillNull,
          flow.lookup(each.index(each.held[1], flow.rows(), each.row_index(), each.rows()), code),
          0);
    }
    code = program.null_like(code, integer);
  }
  return {.type = DataType::text(Kind::String),
          .id = program.convert(code, code_type(each.rows())),
          .strings = write_integers(each, number)};
}

ValueId is_utf8(Flow& flow, const Typed& text) {
  static const Automaton kValid = utf8_automaton();
  return map_strings(flow, text,
                     [](Flow& in, const Span& span) { return matches(in, span, kValid); });
}

}  // namespace vc
