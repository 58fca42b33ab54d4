#include "plan/lower_primitive.h"

#include <algorithm>
#include <cmath>

#include "ops/type_rules.h"

namespace vc {
namespace {

class CallLowering {
 public:
  CallLowering(const Site& site, std::span<const Operand> operands)
      : site_(site),
        program_(site.program),
        call_(site.expr),
        function_(site.expr.function),
        operands_(operands) {}

  ValueId lower() {
    switch (info(function_).signature) {
      case Signature::Comparison:
        return comparison();
      case Signature::Logic:
        return logic();
      case Signature::NullTest:
        return program_.call(function_, Type::Bool, {operands_[0].lowered(program_).id});
      case Signature::Choice:
        return choice();
      default:
        return arithmetic();
    }
  }

 private:
  static Type own_type(const Operand& operand) { return operand.type().primitive; }

  // The types of the last two operands, or of the only one, once literals have adapted.
  [[nodiscard]] std::pair<Type, Type> operand_types() const {
    const Operand& left = operands_[operands_.size() < 2 ? 0 : operands_.size() - 2];
    const Operand& right = operands_.back();
    if (right.literal) {
      return {own_type(left), literal_type(right.literal->scalar, own_type(left))};
    }
    return {left.literal ? literal_type(left.literal->scalar, own_type(right)) : own_type(left),
            own_type(right)};
  }

  [[nodiscard]] Type shared_type() const {
    const auto [left, right] = operand_types();
    if (const std::optional<Type> type = common_type(left, right)) {
      return *type;
    }
    fail(ErrorKind::TypeMismatch, "no type holds both {} and {} in {}; cast one of them", left,
         right, to_string(call_));
  }

  ValueId as(const Operand& operand, Type type) {
    if (operand.literal) {
      if (const std::optional<Scalar> converted = operand.literal->scalar.as(type)) {
        return program_.constant(*converted);
      }
    }
    return program_.convert(operand.lowered(program_).id, type);
  }

  void require_bool(const Operand& operand, std::string_view wanted) const {
    if (operand.type() != Type::Bool && operand.type() != Type::Null) {
      site_.refuse(operand.type(), wanted);
    }
  }

  std::vector<ValueId> all_as(Type type) {
    std::vector<ValueId> values(operands_.size());
    std::ranges::transform(operands_, values.begin(),
                           [&](const Operand& operand) { return as(operand, type); });
    return values;
  }

  ValueId logic() {
    for (const Operand& operand : operands_) {
      require_bool(operand, "booleans");
    }
    return program_.call(function_, Type::Bool, all_as(Type::Bool));
  }

  ValueId comparison() {
    const auto [left, right] = operand_types();
    if (is_integer(left) && is_integer(right) && !common_type(left, right)) {
      const std::size_t unsigned_side = left == Type::UInt64 ? 0 : 1;
      const ValueId order = program_.call(Function::CompareMixed, Type::Int8,
                                          {as(operands_[unsigned_side], Type::UInt64),
                                           as(operands_[1 - unsigned_side], Type::Int64)});
      const ValueId zero = program_.constant(Scalar::of_integer(Type::Int8, 0));
      return unsigned_side == 0 ? program_.call(function_, Type::Bool, {order, zero})
                                : program_.call(function_, Type::Bool, {zero, order});
    }
    const Type type = shared_type();
    return program_.call(function_, Type::Bool, all_as(byte_width(type) == 0 ? Type::UInt8 : type));
  }

  ValueId choice() {
    const Type type = shared_type();
    if (function_ == Function::FillNull) {
      return program_.call(function_, type, all_as(type));
    }
    require_bool(operands_[0], "a boolean condition");
    return program_.call(
        function_, type,
        {as(operands_[0], Type::Bool), as(operands_[1], type), as(operands_[2], type)});
  }

  ValueId arithmetic() {
    const Signature signature = info(function_).signature;
    const Type type = shared_type();
    if (type == Type::Null) {
      return program_.constant(Scalar::null(signature == Signature::FloatTest ? Type::Bool : type));
    }
    if (!is_numeric(type)) {
      site_.refuse(type, "numbers");
    }
    std::vector<ValueId> values = all_as(type);
    if (is_float(type)) {
      return call_.decimals != 0
                 ? round_to_decimals(values[0])
                 : program_.call(function_, signature == Signature::FloatTest ? Type::Bool : type,
                                 values);
    }
    if (signature == Signature::Rounding) {
      return values[0];
    }
    if (signature == Signature::FloatTest) {
      return program_.call(Function::NotEqual, Type::Bool, {values[0], values[0]});
    }
    if (signature == Signature::Remainder || signature == Signature::TrueDivision) {
      values[1] = null_if_zero(values[1]);
    }
    const Type result =
        signature == Signature::Real || signature == Signature::TrueDivision ? Type::Float64 : type;
    for (ValueId& value : values) {
      value = program_.convert(value, result);
    }
    return program_.call(function_, result, values);
  }

  ValueId null_if_zero(ValueId divisor) {
    const Type type = program_[divisor].type;
    if (!program_[divisor].range.contains(0)) {
      return divisor;
    }
    const ValueId zero = program_.constant(Scalar::of_integer(type, 0));
    return program_.call(Function::NullUnless, type,
                         {divisor, program_.call(Function::NotEqual, Type::Bool, {divisor, zero})});
  }

  // Scales, rounds and scales back, in f64. A number too large to have such digits is unchanged.
  ValueId round_to_decimals(ValueId input) {
    const auto real = [&](double value) {
      return program_.constant(Scalar::of_real(Type::Float64, value));
    };
    const auto apply = [&](Function function, std::initializer_list<ValueId> arguments) {
      return program_.call(function, Type::Float64, arguments);
    };
    const ValueId wide = program_.convert(input, Type::Float64);
    const ValueId scale = real(std::pow(10.0, call_.decimals));
    const ValueId scaled = apply(Function::Multiply, {wide, scale});
    const ValueId has_digits =
        program_.call(Function::Less, Type::Bool, {apply(Function::Abs, {scaled}), real(0x1p52)});
    const ValueId rounded = apply(Function::Divide, {apply(function_, {scaled}), scale});
    return program_.convert(apply(Function::IfElse, {has_digits, rounded, wide}),
                            program_[input].type);
  }

  const Site& site_;
  Program& program_;
  const Expr& call_;
  Function function_;
  std::span<const Operand> operands_;
};

}  // namespace

ValueId lower_primitive_call(const Site& site, std::span<const Operand> operands) {
  return CallLowering(site, operands).lower();
}

}  // namespace vc
