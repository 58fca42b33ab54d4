#include "plan/lower_call.h"

#include <algorithm>

#include "ops/keys.h"
#include "ops/type_rules.h"
#include "plan/calendar.h"
#include "plan/lower_exact.h"
#include "plan/lower_primitive.h"
#include "plan/tabulate.h"
#include "plan/text/functions.h"

namespace vc {
namespace {

using enum Function;

// A search among so few is as quick as a table.
constexpr std::size_t kFewMembers = 4;

bool is_primitive_call(Function function, std::span<const Operand> operands) {
  const DataType& left = operands.front().type();
  const DataType& right = operands.back().type();
  const bool gives_duration = function == Subtract && left == Type::Date && right == Type::Date;
  return left.is_primitive() && right.is_primitive() && !gives_duration;
}

// Brings the last two operands nearer to each other: literals adapt, and a float makes a decimal
// one.
void adapt(Program& program, Operand& a, Operand& b) {
  for (const auto& [operand, other] : {std::pair(&a, &b), {&b, &a}}) {
    if (operand->literal) {
      operand->literal = adapted(*operand->literal, other->type());
    }
  }
  for (const auto& [operand, other] : {std::pair(&a, &b), {&b, &a}}) {
    if (operand->type().is_decimal() && other->type().is_float()) {
      *operand = {.value = decimal_as_real(program, operand->lowered(program))};
    }
  }
}

Typed choose(const Site& site,
             std::span<const Operand> operands,
             std::span<const Typed> values,
             const DataType& shared) {
  Program& program = site.program;
  ValueId condition = program.apply(IsNotNull, {values[0].id});
  if (site.expr.function == IfElse) {
    if (operands[0].type() != Type::Bool && operands[0].type() != Type::Null) {
      site.refuse(operands[0].type(), "a boolean condition");
    }
    condition = program.convert(operands[0].lowered(program).id, Type::Bool);
  }
  return shared.is_text() ? choose_text(site, condition, values[0], values[1], shared)
                          : choose_exact(site, condition, values[0], values[1], shared);
}

// The member in the units of a type, unless no value of that type equals it.
std::optional<Int128> units_of(const Literal& member, const DataType& type) {
  const std::optional<Literal> exact = member.type.is_float() ? member.as_decimal() : member;
  if (!exact) {
    return std::nullopt;
  }
  const auto size = [](const DataType& each, int scale) {
    return (each == Type::Date ? kSecondsADay : 1) * power_of_ten(scale - each.scale);
  };
  const int scale = std::max(type.scale, exact->type.scale);
  const Int128 factor = size(exact->type, scale);
  const Int128 most = (power_of_ten(kMostDigits) - 1) / factor;
  if (!Range{.min = -most, .max = most}.contains(exact->scalar.integer) ||
      exact->scalar.integer * factor % size(type, scale) != 0) {
    return std::nullopt;
  }
  const Int128 units = exact->scalar.integer * factor / size(type, scale);
  return type.range().contains(units) ? std::optional(units) : std::nullopt;
}

// Members are sought by their low words, among those with the same high one.
ValueId is_among_units(Program& program, const Typed& value, std::span<const Literal> members) {
  std::map<std::int64_t, std::vector<Scalar>> lows{{0, {}}};
  for (const Literal& member : members) {
    if (const std::optional<Int128> units =
            member.scalar.valid ? units_of(member, value.type) : std::nullopt) {
      lows[split_words(*units).second].push_back(
          Scalar::of_integer(Type::Int64, split_words(*units).first));
    }
  }
  const Exact units = value.exact(program);
  std::optional<ValueId> found;
  for (const auto& [high, listed] : lows) {
    if (high == 0 || units.high) {
      ValueId is_listed = lower_is_in(program, units.low, listed);
      is_listed = units.high
                      ? program.apply(And, {is_listed, program.apply(Equal, *units.high, high)})
                      : is_listed;
      found = found ? program.apply(Or, {*found, is_listed}) : is_listed;
    }
  }
  return found.value();
}

}  // namespace

Typed lower_call(const Site& site, std::vector<Operand> operands) {
  Program& program = site.program;
  const Signature signature = info(site.expr.function).signature;
  if (signature == Signature::Text) {
    return lower_text_call(site, operands[0].lowered(program));
  }
  if (signature == Signature::Calendar) {
    return lower_calendar_call(site, operands[0].lowered(program));
  }
  const std::span<Operand> last =
      std::span(operands).last(std::min<std::size_t>(operands.size(), 2));
  adapt(program, last.front(), last.back());
  // With checks, the unused operand might have failed one.
  if (site.expr.function == FillNull && !last[0].literal && !program[last[0].value.id].nullable &&
      last[0].type() == last[1].type() && program.checks().empty()) {
    return last[0].value;
  }
  if (is_primitive_call(site.expr.function, last) || signature == Signature::NullTest ||
      signature == Signature::Logic) {
    return Typed::primitive(program, lower_primitive_call(site, operands));
  }
  std::vector<Typed> values(last.size());
  std::ranges::transform(last, values.begin(),
                         [&](const Operand& each) { return each.lowered(program); });
  const DataType& left = values.front().type;
  const DataType& right = values.back().type;
  if (signature != Signature::Comparison && signature != Signature::Choice) {
    if (left.is_text() || right.is_text()) {
      site.refuse(left.is_text() ? left : right, "numbers");
    }
    return left.is_decimal() || right.is_decimal() ? compute_decimals(site, values)
                                                   : compute_times(site, values);
  }
  const std::optional<DataType> shared = common_type(left, right);
  if (!shared) {
    fail(ErrorKind::TypeMismatch, "no type holds both {} and {} in {}; cast one of them", left,
         right, to_string(site.expr));
  }
  if (signature == Signature::Choice) {
    return choose(site, operands, values, *shared);
  }
  return Typed::primitive(program, shared->is_text()
                                       ? compare_text(site, values[0], values[1])
                                       : compare_exact(site, values[0], values[1], *shared));
}

ValueId lower_membership(const Site& site, const Typed& value) {
  const std::span<const Literal> members = site.expr.literals;
  const bool is_primitive =
      value.type.is_primitive() &&
      std::ranges::all_of(members, [](const Literal& each) { return each.type.is_primitive(); });
  std::vector<Scalar> scalars;
  for (const Literal& member : members) {
    if (!is_primitive && member.scalar.valid && !common_type(member.type, value.type)) {
      fail(ErrorKind::TypeMismatch, "is_in cannot look for the {} {} among values of type {}",
           member.type, member.to_string(), value.type);
    }
    scalars.push_back(
        member.type.is_decimal() && member.scalar.valid
            ? Scalar::of_real(Type::Float64,
                              static_cast<double>(member.scalar.integer) /
                                  static_cast<double>(power_of_ten(member.type.scale)))
            : member.scalar);
  }
  if (is_primitive || value.type.is_float() || value.type == Type::Null) {
    const auto search = [&](Program& program, ValueId id) {
      return lower_is_in(program, id, scalars);
    };
    return members.size() > kFewMembers ? tabulated(site, value.id, search)
                                        : search(site.program, value.id);
  }
  return value.type.is_text() ? is_among_text(site, value)
                              : is_among_units(site.program, value, members);
}

}  // namespace vc
