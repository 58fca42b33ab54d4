// Aggregates of every type, from the primitive ones that whole columns and groups each compute.
#pragma once

#include <deque>

#include "plan/flow.h"

namespace vc {

// Gives a result. The first call runs all that has been asked for so far, so work is shared by
// asking for everything first.
using Deferred = std::function<ValueId()>;

struct AggregateRequest {
  const Expr* expr;
  ValueId input;
};

class Aggregator {
 public:
  // Reads the columns in the flow's scope.
  explicit Aggregator(Flow& rows);
  Aggregator(const Aggregator&) = delete;
  Aggregator& operator=(const Aggregator&) = delete;
  virtual ~Aggregator() = default;

  // Asks for the aggregates in the expressions. Those that do not nest share their passes.
  void ask_for_all(std::span<const ExprPtr> exprs);
  // One of those, as a value of results().
  Typed result(const Expr& aggregate);

 protected:
  virtual Flow& results() = 0;
  virtual std::vector<Deferred> ask(std::span<const AggregateRequest> requests) = 0;
  virtual ValueId count_distinct(std::span<const ValueId> words) = 0;
  // A result of that aggregate, for the rows that it came from.
  virtual ValueId spread(ValueId result, Aggregate aggregate) = 0;

 private:
  using Finish = std::function<Typed(std::span<const Deferred> parts)>;
  // The primitive aggregates of one of any type, and how to put them together.
  struct Recipe {
    std::vector<AggregateRequest> parts;
    Finish finish;
  };

  AggregateRequest part(const Expr& expr, Aggregate aggregate, ValueId input);
  Recipe recipe_for(const Expr& expr, Typed input);
  Recipe add_decimals(const Expr& expr, const Typed& input);
  Recipe extreme_string(const Expr& expr, const Typed& input);
  Recipe wide_extreme(const Expr& expr, const Typed& input);

  Flow& flow_;
  Lowering over_rows_;
  std::vector<ExprPtr> derived_;
  std::map<const Expr*, std::function<Typed()>> pending_;
  std::map<const Expr*, Typed> finished_;
};

}  // namespace vc
