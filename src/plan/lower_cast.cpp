#include "plan/lower_cast.h"

#include "ops/cast.h"
#include "ops/type_rules.h"
#include "plan/calendar.h"
#include "plan/lower_exact.h"
#include "plan/text/conversion.h"
#include "plan/text/download.h"

namespace vc {
namespace {

using enum Function;

struct Converted {
  Typed value;                    // Arbitrary where the source does not fit.
  std::optional<ValueId> fits{};  // Absent if every value is known to.
};

Converted from_units(Program& program, const Exact& units, const DataType& target) {
  const Exact kept = ExactMath(program).within(units, target.range());
  return {.value = {.type = target,
                    .id = program.convert(kept.low, target.primitive),
                    .high = target.is_decimal() ? kept.high : std::nullopt},
          .fits = kept.fits};
}

Converted from_primitive(Program& program, ValueId source, const DataType& target) {
  const auto [converted, fits] = lower_cast(program, source, target.primitive);
  const bool is_bounded = fits && has_range(program[source].type);
  return {.value = {.type = target,
                    .id = is_bounded ? program.bounded(
                                           converted, program[source].range.clamped(target.range()))
                                     : converted},
          .fits = fits};
}

Exact rescaled(Program& program, const Typed& source, int scale, Rounding rounding) {
  return scale >= source.type.scale
             ? in_units(program, source, scale)
             : ExactMath(program).scale_down(source.exact(program), source.type.scale - scale,
                                             rounding);
}

std::optional<Converted> cast_decimal(Program& program,
                                      const Typed& source,
                                      const DataType& target) {
  ExactMath math(program);
  const DataType& type = source.type;
  if (type.is_float()) {
    const ValueId scaled = program.apply(Multiply, program.convert(source.id, Type::Float64),
                                         power_of_ten(target.scale));
    return from_units(program, math.of_real(scaled, target.range()), target);
  }
  if (target.is_float()) {
    return from_primitive(program, decimal_as_real(program, source).id, target);
  }
  if (target == Type::Bool) {
    return Converted{
        Typed::primitive(program, math.compare(NotEqual, source.exact(program), math.constant(0)))};
  }
  const auto is_whole = [](const DataType& each) {
    return each.is_decimal() || each.is_integer() || each == Type::Bool;
  };
  if (!is_whole(type) || !is_whole(target)) {
    return std::nullopt;
  }
  return from_units(program,
                    rescaled(program, source, target.scale,
                             target.is_decimal() ? Rounding::HalfToEven : Rounding::TowardZero),
                    target);
}

std::optional<Converted> cast_time(const Site& site, const Typed& source, const DataType& target) {
  Program& program = site.program;
  const DataType& type = source.type;
  if (type.is_integer() || target.is_integer()) {
    return from_primitive(program, source.id, target);
  }
  if (type.kind == target.kind) {
    return from_units(program,
                      rescaled(program, source, target.scale,
                               type.kind == Kind::Duration ? Rounding::TowardZero : Rounding::Down),
                      target);
  }
  if (type.kind == Kind::Timestamp && target == Type::Date) {
    return from_units(program, local_day(site, source), target);
  }
  if (type == Type::Date && target.kind == Kind::Timestamp) {
    return from_units(program, start_of_day(site, source, target), target);
  }
  return std::nullopt;
}

std::optional<Converted> cast_text(const Site& site, const Typed& source, const DataType& target) {
  const DataType& type = source.type;
  if ((!type.is_text() && !type.is_integer()) || (!target.is_text() && !target.is_integer())) {
    return std::nullopt;
  }
  if (site.flow == nullptr) {
    return Converted{Typed::unknown(site.program, target)};
  }
  if (target.is_integer()) {
    return from_units(site.program, parse_integers(*site.flow, source), target);
  }
  Typed text = type.is_integer() ? format_integers(*site.flow, source.id) : source;
  text.type = target;
  return Converted{.value = text,
                   .fits = type.kind == Kind::Binary ? std::optional(is_utf8(*site.flow, source))
                                                     : std::nullopt};
}

std::optional<Converted> convert(const Site& site, const Typed& source, const DataType& target) {
  const DataType& type = source.type;
  if (type == target) {
    return Converted{source};
  }
  if (type == Type::Null) {
    return Converted{Typed::of_literal(site.program, Literal::null(target))};
  }
  if (type.is_text() || target.is_text()) {
    return cast_text(site, source, target);
  }
  if (type.is_decimal() || target.is_decimal()) {
    return cast_decimal(site.program, source, target);
  }
  if (type.is_time() || target.is_time()) {
    return cast_time(site, source, target);
  }
  return can_cast(type.primitive, target.primitive)
             ? std::optional(from_primitive(site.program, source.id, target))
             : std::nullopt;
}

Check failure_of(const Site& site, const Typed& source) {
  Check check{
      .kind = ErrorKind::Overflow,
      .culprit = source.id,
      .before = "cannot cast the value ",
      .after = fmt::format(" of '{}' to {}", to_string(*site.expr.arguments[0]), site.expr.target)};
  if (source.high) {
    check.culprit = decimal_as_real(site.program, source).id;
    check.before += "near ";
  } else if (source.type.is_text()) {
    check.show = string_shower(*site.flow, source.strings);
  } else if (!source.type.is_primitive()) {
    check.show = [type = source.type](const Scalar& units) {
      return Literal::of_units(type, units.integer).to_string();
    };
  }
  return check;
}

}  // namespace

Typed lower_typed_cast(const Site& site, const Typed& source) {
  const std::optional<Converted> converted = convert(site, source, site.expr.target);
  if (!converted) {
    fail(ErrorKind::TypeMismatch, "there is no cast from {} to {} for '{}'", source.type,
         site.expr.target, to_string(*site.expr.arguments[0]));
  }
  Typed value = converted->value;
  const std::optional<ValueId> fits = converted->fits;
  if (fits && !site.expr.strict) {
    return value.moved([&](ValueId word) { return site.program.apply(NullUnless, {word, *fits}); });
  }
  if (fits) {
    value.id = site.checked(value.id, *fits, failure_of(site, source));
  }
  return value;
}

Typed lower_wrap(const Site& site, const Typed& source) {
  const std::optional<DataType> digits = as_decimal(source.type);
  if (!digits || digits->scale != 0) {
    fail(ErrorKind::TypeMismatch, "only whole numbers wrap, and '{}' is {}",
         to_string(*site.expr.arguments[0]), source.type);
  }
  return Typed::primitive(site.program,
                          site.program.convert(source.id, site.expr.target.primitive));
}

}  // namespace vc
