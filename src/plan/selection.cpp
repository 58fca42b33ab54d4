#include "plan/selection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/bitmap.h"
#include "ops/keys.h"
#include "plan/group_table.h"

namespace vc {
namespace {

using enum Function;

// Few enough to sort in no time.
constexpr std::uint64_t kSampleBuckets = 1024;
// A sample of more than this share of the rows would cost a good part of a pass over them all.
constexpr std::uint64_t kRowsASample = 256;
// As many counts as fit the least shared memory that a GPU may have.
constexpr unsigned kHistogramBits = 12;

// A row's merit is a u32 that never rises where its keys do: the leading bits of their first word,
// reversed.
class Merits {
 public:
  Merits(Program& program, const SortKeys& keys)
      : keys_(keys),
        packing_(program, keys.values, {.orders = keys.orders}),
        highest_(static_cast<std::uint64_t>(packing_.radixes()[0] - 1)),
        dropped_(std::max(32 - std::countl_zero(highest_), 0)) {
    const ValueId reversed = lower_rank(program, packing_.pack(program, keys.values)[0], true);
    merit_ = program.convert(program.apply(ShiftRight, reversed, dropped_), Type::UInt32);
  }

  [[nodiscard]] ValueId value() const { return merit_; }

  // Keeps the rows with the merit in row `place` of the column, and all that sort before any of
  // them. Returns the keys, which may no longer have nulls.
  std::vector<ValueId> keep_from(Flow& flow, const Column& merits, std::uint64_t place) const {
    Program& program = flow.program;
    const ValueId key = keys_.values[0];
    if (keys_.values.size() > 1 || packing_.radixes().size() > 1 ||
        byte_width(program[key].type) == 0) {
      const ValueId least = flow.fetch(merits, program.number(Type::Int64, place));
      flow.filter(program.apply(GreaterEqual, {merit_, program.convert(least, Type::UInt32)}));
      return keys_.values;
    }
    // A single key is compared with a constant, which saves more than the wait for that costs.
    const Scalar last = last_key(flow.fresh(1), merits, place);
    const KeyOrder order = keys_.orders[0];
    if (!last.valid) {
      flow.filter(order.nulls_last ? program.always_true() : program.apply(IsNull, {key}));
      return {key};
    }
    const ValueId passes = is_not_after(program, key, last, order.descending);
    if (!order.nulls_last) {
      flow.filter(program.apply(Or, {passes, program.apply(IsNull, {key})}));
      return {key};
    }
    flow.filter(passes);
    return {flow.drop_nulls(key)};
  }

 private:
  static ValueId is_not_after(Program& program, ValueId key, const Scalar& last, bool descending) {
    if (is_float(last.type) && std::isnan(last.real)) {
      return program.apply(descending ? IsNan : IsNotNull, {key});
    }
    const ValueId limit = program.constant(last);
    return descending ? program.apply(Not, {program.apply(Less, {key, limit})})
                      : program.apply(LessEqual, {key, limit});
  }

  [[nodiscard]] Scalar last_key(Flow one_row, const Column& merits, std::uint64_t place) const {
    Program& program = one_row.program;
    const ValueId least = one_row.fetch(merits, program.number(Type::Int64, place));
    const ValueId word =
        program.apply(Subtract, {program.number(Type::UInt64, highest_),
                                 program.apply(Multiply, least, Int128{1} << dropped_)});
    const Accumulator key{.kind = Accumulation::First,
                          .input = packing_.unpack(program, {&word, 1})[0]};
    const State state = one_row.reduce({&key, 1}, [] { return "the threshold as a key"; })[0];
    const Type type = program[key.input].type;
    const bool is_null = state.high % 2 == 0 && one_row.driver().options().computes;
    return is_null ? Scalar::null(type) : Scalar::from_bits(type, state.low);
  }

  const SortKeys& keys_;
  KeyPacking packing_;
  std::uint64_t highest_;
  int dropped_;
  ValueId merit_ = 0;
};

// The best merit in each bucket of a random sample, best first. An empty bucket has the worst.
Column sample_merits(const Flow& flow, ValueId merit, std::uint64_t samples) {
  Flow sample = flow.fresh(samples);
  Program& program = sample.program;
  const ValueId number = program.convert(sample.row_index(), Type::UInt64);
  const std::uint64_t spacing = flow.rows() / samples;
  const ValueId random = program.convert(program.apply(Mix, {number}), Type::UInt32);
  const ValueId row = program.apply(
      Add, {program.apply(Multiply, number, spacing),
            program.convert(program.apply(Rem, random, std::min<std::uint64_t>(spacing, 1U << 31)),
                            Type::UInt64)});
  std::vector<ValueId> wanted(flow.filters().begin(), flow.filters().end());
  wanted.push_back(merit);
  const std::vector<ValueId> values = sample.reread(flow, wanted, row);
  std::ranges::for_each(std::span(values).first(values.size() - 1),
                        [&](ValueId keep) { sample.filter(keep); });
  sample.note("sample", [] { return "the rows"; });
  Column best = group_by_slot(sample, program.apply(Rem, number, kSampleBuckets), kSampleBuckets,
                              {.kind = CellKind::Max, .input = values.back()}, "for a threshold");
  best.statistics.range = full_range(Type::UInt32);
  return flow.sort(best, std::nullopt, true).keys;
}

// Which value is wanted, counted from the smallest, and where it goes.
struct Wanted {
  std::uint64_t position = 0;
  std::uint64_t* word = nullptr;
};

// Narrows the words down by histograms of their leading bits. A flow holds words below 2^bits, to
// which `base` must be added.
class RadixSelection {
 public:
  explicit RadixSelection(std::span<const Expr* const> quantiles)
      : quantiles_(quantiles), words_(quantiles.size()) {}

  // Nothing if there are no rows.
  std::vector<std::uint64_t> run(const Flow& flow, unsigned bits) {
    select(flow, 0, bits, {});
    return count_ == 0 ? std::vector<std::uint64_t>{} : words_;
  }

 private:
  std::vector<Wanted> positions_among(std::uint64_t count) {
    count_ = count;
    std::vector<Wanted> wanted;
    for (std::size_t i = 0; count != 0 && i < quantiles_.size(); ++i) {
      const double exact = static_cast<double>(count - 1) * quantiles_[i]->quantile;
      const std::array choices = {std::round(exact), std::floor(exact), std::ceil(exact)};
      wanted.push_back({.position = static_cast<std::uint64_t>(
                            choices.at(static_cast<std::size_t>(quantiles_[i]->interpolation))),
                        .word = &words_[i]});
    }
    return wanted;
  }

  // At first nothing is `wanted`, because the positions depend on the count.
  void select(Flow flow, std::uint64_t base, unsigned bits, std::vector<Wanted> wanted) {
    Driver& driver = flow.driver();
    const ValueId word = flow.held[0];
    if (flow.rows() < driver.tuning().select_rows) {
      Flow sorted = sort_flow(std::move(flow), {{word}});
      const std::vector<std::uint64_t> all = driver.read_words(sorted.column(sorted.held[0]));
      for (const Wanted& each : wanted.empty() ? positions_among(all.size()) : wanted) {
        *each.word = base + all[each.position];
      }
      return;
    }
    const unsigned rest = std::max(bits, kHistogramBits) - kHistogramBits;
    const ValueId bucket = flow.program.apply(ShiftRight, word, rest);
    const std::vector<std::uint64_t> counts =
        driver.read_words(group_by_slot(flow, bucket, std::uint64_t{1} << (bits - rest),
                                        count_cell(flow), "a histogram to select by"));
    if (wanted.empty()) {
      wanted = positions_among(std::reduce(counts.begin(), counts.end()));
    }
    for (std::uint64_t i = 0, before = 0; i < counts.size(); before += counts[i++]) {
      std::vector<Wanted> inside;
      for (const Wanted& each : wanted) {
        if (each.position - before < counts[i]) {
          *each.word = base + (i << rest);
          inside.push_back({.position = each.position - before, .word = each.word});
        }
      }
      if (!inside.empty() && rest != 0) {
        select(narrowed(flow, bucket, i, rest, counts[i]), base + (i << rest), rest, inside);
      }
    }
  }

  static Flow narrowed(Flow flow,
                       ValueId bucket,
                       std::uint64_t chosen,
                       unsigned rest,
                       std::uint64_t count) {
    Program& program = flow.program;
    flow.filter(program.apply(Equal, bucket, chosen));
    flow.held = {program.bounded(program.apply(Subtract, flow.held[0], chosen << rest),
                                 {.min = 0, .max = low_bits(rest)})};
    return count <= flow.rows() / 4 ? flow.materialized() : flow;
  }

  std::span<const Expr* const> quantiles_;
  std::vector<std::uint64_t> words_;
  std::uint64_t count_ = 0;
};

}  // namespace

// A sample gives a threshold that `limit` rows very likely pass, and only those that do are sorted.
Flow sort_first_rows(Flow flow, const SortKeys& keys, std::uint64_t limit) {
  const std::uint64_t rows = flow.rows();
  // A sample could meet a row that fails a check before the first such row.
  if (rows < flow.driver().tuning().select_rows || limit > rows / 8 ||
      !flow.program.checks().empty()) {
    return sort_flow(std::move(flow), keys);
  }
  const Merits merits(flow.program, keys);
  const std::uint64_t samples = std::clamp<std::uint64_t>(
      std::min(rows / kRowsASample, rows / (limit + 1) * kSampleBuckets / 8),
      std::min(rows, kSampleBuckets), rows);
  // So many of the sample are among the first rows, on average; and seldom this many more.
  const double expected =
      static_cast<double>(samples) * static_cast<double>(limit) / static_cast<double>(rows);
  const auto place = static_cast<std::uint64_t>(expected + (3.5 * std::sqrt(expected)) + 2);

  Flow passing = flow;
  const std::vector<ValueId> passing_keys =
      merits.keep_from(passing, sample_merits(flow, merits.value(), samples), place);
  std::vector<ValueId> carried = passing.carried();
  std::ranges::replace(carried, keys.values[0], passing_keys[0]);
  passing.carry(flow, carried);
  passing.note("select",
               [&] { return fmt::format("the rows that may be among the first {}", limit); });
  const auto others = std::ssize(passing.held);
  std::ranges::copy(passing_keys, std::back_inserter(passing.held));
  Flow few = passing.materialized();
  if (few.rows() < limit) {
    return sort_flow(std::move(flow), keys);
  }
  const SortKeys moved{.values = {few.held.begin() + others, few.held.end()},
                       .orders = keys.orders};
  few.held.resize(others);
  return sort_flow(std::move(few), moved);
}

std::vector<ValueId> select_quantiles(Flow& flow,
                                      ValueId input,
                                      std::span<const Expr* const> quantiles) {
  Flow valid = flow.holding({});
  const ValueId value = valid.drop_nulls(byte_width(flow.program[input].type) == 0
                                             ? valid.program.convert(input, Type::UInt8)
                                             : input);
  const KeyPacking packing(valid.program, {&value, 1}, {});
  valid.held = packing.pack(valid.program, {&value, 1});
  const std::vector<std::uint64_t> words = RadixSelection(quantiles).run(
      valid, std::bit_width(static_cast<std::uint64_t>(packing.radixes()[0] - 1)));

  Program& program = flow.program;
  std::vector<ValueId> results(quantiles.size(), program.constant(Scalar::null(Type::Float64)));
  for (std::size_t i = 0; i < words.size(); ++i) {
    const ValueId word = program.number(Type::UInt64, words[i]);
    results[i] = program.convert(packing.unpack(program, {&word, 1})[0], Type::Float64);
  }
  return results;
}

}  // namespace vc
