// Values of the types that users see, as primitive values of a program. Sorts, groups and joins
// move only those, and know nothing of what they mean.
#pragma once

#include <map>
#include <span>

#include "core/strings.h"
#include "ops/exact.h"
#include "plan/expr.h"

namespace vc {

class Flow;

struct Typed {
  DataType type{};
  ValueId id = 0;
  std::optional<ValueId> high{};  // Of a decimal, as in Exact.
  StringsPtr strings{};           // Absent while types are only being checked.

  static Typed primitive(const Program& program, ValueId id) {
    return {.type = program[id].type, .id = id};
  }
  static Typed of_exact(const DataType& type, const Exact& units) {
    return {.type = type, .id = units.low, .high = units.high};
  }
  static Typed of_literal(Program& program, const Literal& literal);
  // Stands for any value of the type, while types are only being checked.
  static Typed unknown(Program& program, const DataType& type);

  // Its units, if it is no text and no float.
  [[nodiscard]] Exact exact(Program& program) const;
  // They compare as a decimal does, from the first on.
  [[nodiscard]] std::vector<ValueId> words() const {
    return high ? std::vector{*high, id} : std::vector{id};
  }
  // The same value with each word replaced.
  [[nodiscard]] Typed moved(const std::function<ValueId(ValueId)>& move) const;
};

// An entry is one word of a column. Its key says what the word means, so that goes wherever it
// does.
struct ScopeKey {
  std::string_view name;
  bool is_high = false;
  DataType type{};
  StringsPtr strings{};

  bool operator<(const ScopeKey& other) const {
    return std::pair(name, is_high) < std::pair(other.name, other.is_high);
  }
};
// It is ordered, so that a query always has one kernel.
using Scope = std::map<ScopeKey, ValueId>;

// The name must be new to the scope.
void add_to_scope(Scope& scope, std::string_view name, const Typed& value);
Typed find_in_scope(const Scope& scope, std::string_view name);

// The rows for which a branch is taken; absent outside any branch. Only checks depend on it.
using Guard = std::optional<ValueId>;

// Where one node of an expression is being lowered.
struct Site {
  Program& program;
  Flow* flow;  // The program's, for work that takes steps of its own. Null while checking types.
  const Expr& expr;
  Guard guard;

  // The value, in rows that fail the check unless `fits`.
  [[nodiscard]] ValueId checked(ValueId value, ValueId fits, Check check) const;
  // The node's result, or an overflow error where it does not fit.
  [[nodiscard]] Typed result(const DataType& type, const Exact& units) const;
  [[noreturn]] void refuse(const DataType& type, std::string_view wanted) const;
};

// A lowered argument. A literal stays apart until its neighbour decides its type.
struct Operand {
  Typed value{};
  std::optional<Literal> literal{};

  [[nodiscard]] const DataType& type() const { return literal ? literal->type : value.type; }
  [[nodiscard]] Typed lowered(Program& program) const {
    return literal ? Typed::of_literal(program, *literal) : value;
  }
};

}  // namespace vc
