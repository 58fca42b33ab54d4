// Hashing spreads the distinct keys evenly over buckets and, within each, over the numbers from 0
// to 1. The more keys a bucket has, the nearer to 1 is its largest.
#include "plan/group_estimate.h"

#include <cmath>

#include "plan/group_table.h"

namespace vc {
namespace {

constexpr unsigned kBucketBits = 10;
constexpr std::uint64_t kBuckets = 1 << kBucketBits;

// With x keys a bucket on average, the mean gap between the largest and 1 is (1 - e^-x) / x.
double keys_a_bucket(double mean_gap) {
  double low = 0;
  double high = 1 / mean_gap;
  for (int step = 0; step < 32; ++step) {
    const double middle = (low + high) / 2;
    (-std::expm1(-middle) / middle > mean_gap ? low : high) = middle;
  }
  return high;
}

}  // namespace

GroupEstimate estimate_groups(Flow flow, std::span<const ValueId> words) {
  Program& program = flow.program;
  ValueId hash = program.apply(Function::Mix, {words[0]});
  for (const ValueId word : words.subspan(1)) {
    hash = program.apply(Function::Mix, {program.apply(Function::Add, {hash, word})});
  }
  GroupLayout layout{.keys = {program.apply(Function::ShiftRight, hash, 64 - kBucketBits)},
                     .slots = kBuckets};
  std::vector<Cell> cells = {{.kind = CellKind::Max, .input = program.convert(hash, Type::UInt32)}};
  if (flow.is_filtered()) {
    cells.push_back(count_cell(flow));
  }
  layout.place(program, cells, flow.rows());

  Flow buckets = flow.fresh(kBuckets);
  const Column table = flow.group(layout, [] { return ", to estimate the groups"; }).value();
  std::vector<Accumulator> sums;
  sums.reserve(cells.size());
  for (const Cell& cell : layout.cells) {
    sums.push_back({Accumulation::SumInteger, read_cell(buckets, table, layout, cell)});
  }
  const std::vector<State> totals = buckets.reduce(sums, [] { return "the estimate"; });
  const double mean_gap = 1 - std::ldexp(static_cast<double>(totals[0].low) / kBuckets, -32);
  const std::uint64_t rows = flow.is_filtered() ? totals[1].low : flow.rows();
  return {
      .groups = std::min(static_cast<std::uint64_t>(keys_a_bucket(mean_gap) * kBuckets) + 1, rows),
      .rows = rows};
}

}  // namespace vc
