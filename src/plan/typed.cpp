#include "plan/typed.h"

namespace vc {

Typed Typed::of_literal(Program& program, const Literal& literal) {
  if (literal.type.is_text()) {
    const std::string_view text = literal.text;
    return {.type = literal.type,
            .id = program.constant({.type = Type::UInt8, .valid = literal.scalar.valid}),
            .strings = make_sorted_strings({&text, 1})};
  }
  if (literal.type.is_decimal() && literal.scalar.valid) {
    return of_exact(literal.type, ExactMath(program).constant(literal.scalar.integer));
  }
  return {.type = literal.type, .id = program.constant(literal.scalar)};
}

Typed Typed::unknown(Program& program, const DataType& type) {
  const auto any = [&](const Range& range) {
    return program.load(static_cast<std::uint32_t>(program.size()),
                        {.type = type.primitive, .statistics = {.range = range}});
  };
  const Range word = full_range(type.primitive);
  return {.type = type,
          .id = any(type.range().clamped(word)),
          .high = word.contains(type.range()) ? std::nullopt : std::optional(any(word))};
}

Exact Typed::exact(Program& program) const {
  ExactMath math(program);
  return type.is_primitive() ? math.of_integer(program.convert(
                                   id, type == Type::Null ? Type::Int64 : type.primitive))
                             : math.of_words(id, high, type.range());
}

Typed Typed::moved(const std::function<ValueId(ValueId)>& move) const {
  Typed copy = *this;
  copy.high = high ? std::optional(move(*high)) : std::nullopt;
  copy.id = move(id);
  return copy;
}

void add_to_scope(Scope& scope, std::string_view name, const Typed& value) {
  scope[{.name = name, .type = value.type, .strings = value.strings}] = value.id;
  if (value.high) {
    scope[{.name = name, .is_high = true}] = *value.high;
  }
}

Typed find_in_scope(const Scope& scope, std::string_view name) {
  const auto low = scope.find({.name = name});
  const auto high = scope.find({.name = name, .is_high = true});
  if (low == scope.end()) {
    fail(ErrorKind::Internal, "the column '{}' is not in scope", name);
  }
  return {.type = low->first.type,
          .id = low->second,
          .high = high != scope.end() ? std::optional(high->second) : std::nullopt,
          .strings = low->first.strings};
}

ValueId Site::checked(ValueId value, ValueId fits, Check check) const {
  const ValueId fails = program.apply(Function::Not, {fits});
  return program.check(value, guard ? program.apply(Function::And, {*guard, fails}) : fails,
                       std::move(check));
}

Typed Site::result(const DataType& type, const Exact& units) const {
  const Exact kept = ExactMath(program).within(units, type.range());
  Typed value = Typed::of_exact(type, kept);
  if (kept.fits) {
    // One operand may have overflowed beside another that is null.
    value.id = checked(
        value.id,
        program.apply(Function::Or, {*kept.fits, program.apply(Function::IsNull, {value.id})}),
        {.kind = ErrorKind::Overflow,
         .culprit = program.always_true(),
         .before = fmt::format("a result of '{}' does not fit {}", to_string(expr), type),
         .after = "",
         .show = [](const Scalar&) { return ""; }});
  }
  value.id = program.convert(value.id, type.primitive);
  return value;
}

void Site::refuse(const DataType& type, std::string_view wanted) const {
  fail(ErrorKind::TypeMismatch, "{} needs {}, not {}, in {}", info(expr.function).name, wanted,
       type, to_string(expr));
}

}  // namespace vc
