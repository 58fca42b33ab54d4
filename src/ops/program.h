// The typed form of a pipeline's row code, which each back end compiles in its own way.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/column.h"
#include "core/error.h"
#include "core/scalar.h"
#include "ops/function.h"
#include "ops/index_layout.h"

namespace vc {

using ValueId = std::uint32_t;

enum class Op : std::uint8_t {
  Load,      // Input column `index`, at this row.
  Fetch,     // Input column `index`, at the row that the argument names.
  Constant,  // `bits`, or a null if the value is nullable.
  RowIndex,  // This row's position in the source, plus `bits`.
  Call,      // `function` of the arguments.
  Convert,   // The argument as another type, unchecked: integers wrap and floats truncate.
  InSet,     // Whether the argument, a u64, is in sorted set `index`.
  // The value that input `index`, laid out as layout `bits`, has for the argument, or else null.
  Lookup,
  // How many rows of input `index`, which rises strictly, are not above the argument, which its
  // last row is. Fastest where the argument rises slowly.
  Search,
  // `function` of a run of bytes in input `index`. The arguments are i64 and never null: where the
  // run starts, its size, and perhaps a third. `bits` names a second input, or a set that is a
  // table.
  Bytes,
  // The first argument. A live row for which the second is true stops being live, and fails
  // check `index`.
  Check,
};

// One value for each row. It is computed for every slot: what lies under a null, or in a row that
// is no longer live, is arbitrary and must do no harm.
struct Value {
  Op op = Op::Constant;
  Function function = Function::Add;
  Type type = Type::Null;
  bool nullable = false;
  std::uint8_t arity = 0;
  std::array<ValueId, 3> operands{};
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  Range range{};  // Of the valid values in live rows.

  [[nodiscard]] std::span<const ValueId> arguments() const { return {operands.data(), arity}; }
  [[nodiscard]] Statistics statistics() const {
    return {.range = range, .may_have_nulls = nullable};
  }
};

// What to say when a check fails: `before`, the culprit's value in the failing row, and `after`.
struct Check {
  ErrorKind kind = ErrorKind::Internal;
  ValueId culprit = 0;
  std::string before;
  std::string after;
  std::function<std::string(const Scalar&)> show{};  // For a culprit that is not primitive.
};

// A graph of values in which arguments come first. Adding a value derives its nullability and
// range, and reuses an equal one. The caller has already made the arguments' types agree.
class Program {
 public:
  [[nodiscard]] const Value& operator[](ValueId id) const { return values_[id]; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }
  [[nodiscard]] const std::vector<std::uint64_t>& set(std::uint32_t index) const {
    return *sets_[index];
  }
  [[nodiscard]] const IndexLayout& layout(const Value& lookup) const {
    return layouts_[lookup.bits];
  }

  ValueId load(std::uint32_t input, const Column& column);
  // `row` must be null or within the column in every live row.
  ValueId fetch(std::uint32_t input, const Column& column, ValueId row);
  // Equal constants stay apart, so that a kernel's shape does not depend on their values.
  ValueId constant(const Scalar& scalar);
  ValueId number(Type type, Int128 value);
  ValueId always_true();
  // Counts from 0 at source row `first`, for `rows` rows.
  ValueId row_index(std::uint64_t first, std::uint64_t rows);
  ValueId call(Function function, Type result, std::initializer_list<ValueId> arguments);
  ValueId call(Function function, Type result, std::span<const ValueId> arguments);
  // A call that gives a boolean if it is a test, and else the type of its operands.
  ValueId apply(Function function, std::initializer_list<ValueId> arguments);
  // The same, with a constant of the value's type as the second argument.
  ValueId apply(Function function, ValueId value, Int128 operand);
  // The value, made null where `like` is.
  ValueId null_like(ValueId value, ValueId like);
  // Of two values of one type. Where one is null, this is the second.
  ValueId larger(ValueId a, ValueId b);
  ValueId smaller(ValueId a, ValueId b);
  ValueId convert(ValueId value, Type target);
  // `key` must be null or below the layout's count of keys in every live row.
  ValueId lookup(std::uint32_t input, const IndexLayout& layout, ValueId key);
  ValueId search(std::uint32_t input, const Column& column, ValueId key);
  ValueId in_set(ValueId key, std::vector<std::uint64_t> keys);
  // Gives a u64 within `range`. The run must lie in the input in every live row.
  ValueId read_bytes(Function function,
                     std::uint32_t input,
                     std::span<const ValueId> arguments,
                     const Range& range,
                     std::uint64_t other = 0);
  // Gives the number of a set that holds these words as they are.
  std::uint32_t add_table(std::vector<std::uint64_t> words);
  ValueId check(ValueId value, ValueId failed, Check check);
  // The same value, under bounds that the caller has proved.
  ValueId bounded(ValueId value, const Range& range);

  // What `roots` are in source row `row` of another program, whose inputs start at `first_input`
  // here. `row` is an i64 that is never null.
  std::vector<ValueId> import_at(const Program& other,
                                 std::span<const ValueId> roots,
                                 std::uint32_t first_input,
                                 ValueId row);

  // Appends the values that `root` needs and `done` lacks, arguments first, and marks them done.
  void schedule(ValueId root, std::vector<bool>& done, std::vector<ValueId>& order) const;

 private:
  ValueId add(const Value& value);
  ValueId add_shared(const Value& value);
  ValueId& shared_entry(const Value& value);
  [[nodiscard]] bool is_nullable(Function function, std::span<const ValueId> arguments) const;

  std::vector<Value> values_;
  std::vector<Check> checks_;
  std::vector<std::shared_ptr<const std::vector<std::uint64_t>>> sets_;
  std::vector<IndexLayout> layouts_;
  // A hash table of the values that may be reused, each plus one. Programs are often copied, which
  // a table of nodes would make slow.
  std::vector<ValueId> shared_;
};

}  // namespace vc
