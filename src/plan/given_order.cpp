#include "plan/given_order.h"

#include <array>

#include "plan/text/keys.h"
#include "plan/text/spans.h"

namespace vc {
namespace {

using enum Function;

constexpr std::uint64_t kGlancedRows = 1024;

// Among the first `rows`.
std::optional<std::uint64_t> count_runs(const Flow& flow,
                                        const Typed& value,
                                        bool descending,
                                        std::uint64_t rows) {
  Flow pairs = flow.holding({});
  pairs.slice(0, rows - 1);
  Program& program = pairs.program;
  const ValueId next =
      pairs.reread(flow, {&value.id, 1}, program.apply(Add, pairs.row_index(), 1))[0];
  std::array words = {value.id, next};
  if (!is_ordered_by_words(value)) {
    const Span own = Span::of(pairs, *value.strings, value.id);
    words = deciding_words(pairs, own, Span::of(pairs, *value.strings, next));
  }
  const std::array counted = {
      Accumulator{Accumulation::CountTrue,
                  program.apply(descending ? Less : Greater, {words[0], words[1]})},
      Accumulator{Accumulation::CountTrue, program.apply(NotEqual, {words[0], words[1]})}};
  const std::vector<State> counts =
      pairs.reduce(counted, [] { return "whether they are in order"; });
  return counts[0].low == 0 ? std::optional(counts[1].low + 1) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> count_ordered_runs(const Flow& flow,
                                                const Typed& value,
                                                bool descending) {
  const Driver& driver = flow.driver();
  const Value& word = flow.program[value.id];
  const bool is_worth_asking = driver.options().computes && driver.tuning().optimize != 0 &&
                               flow.rows() > 2 * driver.tuning().select_rows &&
                               !flow.is_filtered() && flow.program.checks().empty() &&
                               !word.nullable && has_range(word.type) && !value.high;
  if (!is_worth_asking ||
      !count_runs(flow, value, descending, std::min(flow.rows(), kGlancedRows))) {
    return std::nullopt;
  }
  return count_runs(flow, value, descending, flow.rows());
}

}  // namespace vc
