#include "plan/tabulate.h"

#include "plan/flow.h"

namespace vc {
namespace {

constexpr std::uint64_t kRowsAValue = 8;
// The most strings that import makes a dictionary of. A bit for each still fits the cache.
constexpr std::uint64_t kMostValues = 1 << 21;

}  // namespace

ValueId tabulated(const Site& site,
                  ValueId input,
                  const std::function<ValueId(Program&, ValueId)>& compute) {
  const Value value = site.program[input];
  if (site.flow == nullptr || !has_range(value.type) ||
      !full_range(Type::Int64).contains(value.range) ||
      value.range.span() >= std::min(site.flow->rows() / kRowsAValue, kMostValues)) {
    return compute(site.program, input);
  }
  Flow each = site.flow->fresh(value.range.span() + 1);
  each.note("let", [&] { return fmt::format("{} for each value", to_string(site.expr)); });
  const ValueId own = each.program.apply(Function::Add, each.row_index(), value.range.min);
  const Column results = each.column(compute(each.program, each.program.convert(own, value.type)));
  return site.flow->fetch(
      results, site.program.apply(Function::Subtract, site.program.convert(input, Type::Int64),
                                  value.range.min));
}

}  // namespace vc
