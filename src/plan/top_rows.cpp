// A sample gives a threshold that the wanted rows very likely pass, and only those that do are
// sorted. The first threshold is cheap, and knows only the keys' leading bits. If many rows tie in
// those, a second one is a whole row.
#include "plan/top_rows.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/keys.h"
#include "plan/given_order.h"
#include "plan/group_table.h"
#include "plan/sample.h"
#include "plan/text/keys.h"
#include "plan/text/spans.h"

namespace vc {
namespace {

using enum Function;

// Few enough to sort in no time.
constexpr std::uint64_t kSampleBuckets = 1024;
// A sample of more than this share of the rows would cost a good part of a pass over them all.
constexpr std::uint64_t kRowsASample = 256;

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
  // them. Returns the first key, which may no longer have nulls.
  ValueId keep_from(Flow& flow, const Column& merits, std::uint64_t place) const {
    Program& program = flow.program;
    const ValueId key = keys_.values[0];
    if (keys_.values.size() > 1 || packing_.radixes().size() > 1 ||
        byte_width(program[key].type) == 0) {
      const ValueId least = flow.fetch(merits, program.number(Type::Int64, place));
      flow.filter(program.apply(GreaterEqual, {merit_, program.convert(least, Type::UInt32)}));
      return key;
    }
    // A single key is compared with a constant, which saves more than the wait for that costs.
    const Scalar last = last_key(flow.fresh(1), merits, place);
    const KeyOrder order = keys_.orders[0];
    if (!last.valid) {
      flow.filter(order.nulls_last ? program.always_true() : program.apply(IsNull, {key}));
      return key;
    }
    const ValueId passes = is_not_after(program, key, last, order.descending);
    if (!order.nulls_last) {
      flow.filter(program.apply(Or, {passes, program.apply(IsNull, {key})}));
      return key;
    }
    flow.filter(passes);
    return flow.drop_nulls(key);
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

// Random rows of a flow, among which the one at `place` is very likely after its first `limit`.
class Sample {
 public:
  Sample(std::uint64_t rows, std::uint64_t limit)
      : size_(std::clamp<std::uint64_t>(
            std::min(rows / kRowsASample, rows / (limit + 1) * kSampleBuckets / 8),
            std::min(rows, kSampleBuckets),
            rows)) {
    const double expected =
        static_cast<double>(size_) * static_cast<double>(limit) / static_cast<double>(rows);
    place_ = static_cast<std::uint64_t>(expected + sampling_error(expected));
  }

  [[nodiscard]] std::uint64_t place() const { return place_; }

  [[nodiscard]] Flow of(const Flow& flow, std::span<const ValueId> values) const {
    return sample_of(flow, size_, values);
  }

 private:
  std::uint64_t size_;
  std::uint64_t place_ = 0;
};

// The best merit in each bucket of the sample, best first. An empty bucket has the worst.
Column best_merits(Flow sample) {
  const ValueId bucket = sample.program.apply(
      Rem, sample.program.convert(sample.row_index(), Type::UInt64), kSampleBuckets);
  Column best = group_by_slot(sample, bucket, kSampleBuckets,
                              {.kind = CellKind::Max, .input = sample.held[0]}, "for a threshold");
  best.statistics.range = full_range(Type::UInt32);
  return sample.sort(best, std::nullopt, true).keys;
}

// Words that never fall as the keys rise. They end with the first string that would have to be
// ranked.
SortKeys leading_words(Flow& flow, std::span<const Typed> keys, std::span<const KeyOrder> orders) {
  SortKeys words;
  for (std::size_t i = 0; i < keys.size() && (i == 0 || is_ordered_by_words(keys[i - 1])); ++i) {
    std::ranges::copy(
        is_ordered_by_words(keys[i]) ? keys[i].words() : std::vector{rough_order(flow, keys[i])},
        std::back_inserter(words.values));
    words.orders.resize(words.values.size(), orders[i]);
  }
  return words;
}

Flow sort_all(Flow flow, std::span<const Typed> keys, std::span<const KeyOrder> orders) {
  // Ranking is what takes the time with strings.
  if (keys.size() == 1 && !is_ordered_by_words(keys[0]) &&
      count_ordered_runs(flow, keys[0], orders[0].descending)) {
    return flow;
  }
  SortKeys words;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::ranges::copy(key_for_order(flow, keys[i]).words(), std::back_inserter(words.values));
    words.orders.resize(words.values.size(), orders[i]);
  }
  return sort_flow(std::move(flow), words);
}

// The same keys, whose words are the first that the flow holds.
std::vector<Typed> held_keys(const Flow& flow, std::vector<Typed> keys) {
  auto word = flow.held.begin();
  for (Typed& key : keys) {
    key = key.moved([&](ValueId) { return *word++; });
  }
  return keys;
}

// Its flow holds the words of its keys.
class TopRows {
 public:
  TopRows(Flow flow, std::vector<Typed> keys, std::span<const KeyOrder> orders)
      : flow_(std::move(flow)), keys_(std::move(keys)), orders_(orders) {
    for (const Typed& key : keys_) {
      std::ranges::copy(key.words(), std::back_inserter(flow_.held));
    }
  }

  void select(std::uint64_t limit) {
    const auto can_gain = [&] {
      return flow_.rows() >= flow_.driver().tuning().select_rows && limit <= flow_.rows() / 8;
    };
    if (can_gain() && !flow_.program.checks().empty()) {
      go_on_with(flow_.materialized());
    }
    if (can_gain()) {
      take(up_to_merit(Sample(flow_.rows(), limit)), limit);
    }
    if (flow_.driver().options().computes && can_gain()) {
      if (std::optional<Flow> passing = up_to_row(Sample(flow_.rows(), limit))) {
        take(std::move(*passing), limit);
      }
    }
  }

  Flow sorted() && {
    flow_.held.clear();
    return sort_all(std::move(flow_), keys_, orders_);
  }

 private:
  // One word of a key, or a string's code.
  struct Comparand {
    ValueId value;
    StringsPtr strings{};
    Function comes_before = Less;
  };

  // Goes on with the flow's rows, unless they are too few.
  void take(Flow passing, std::uint64_t limit) {
    passing.note("select",
                 [&] { return fmt::format("the rows that may be among the first {}", limit); });
    if (Flow few = passing.materialized(); few.rows() >= limit) {
      go_on_with(std::move(few));
    }
  }

  void go_on_with(Flow flow) {
    flow_ = std::move(flow);
    keys_ = held_keys(flow_, std::move(keys_));
  }

  [[nodiscard]] Flow up_to_merit(const Sample& sample) {
    const SortKeys words = leading_words(flow_, keys_, orders_);
    const Merits merits(flow_.program, words);
    const ValueId merit = merits.value();
    Flow passing = flow_;
    const ValueId first =
        merits.keep_from(passing, best_merits(sample.of(flow_, {&merit, 1})), sample.place());
    std::vector<ValueId> carried = passing.carried();
    std::ranges::replace(carried, words.values[0], first);
    passing.carry(flow_, carried);
    return passing;
  }

  // They order the rows wholly, as a stable sort does.
  std::vector<Comparand> comparands(Flow& flow) const {
    Program& program = flow.program;
    std::vector<Comparand> all;
    const auto add_packed = [&](const SortKeys& key) {
      for (const ValueId word :
           KeyPacking(program, key.values, {.orders = key.orders}).pack(program, key.values)) {
        all.push_back({.value = word});
      }
    };
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const Typed& key = keys_[i];
      if (is_ordered_by_words(key)) {
        add_packed(leading_words(flow, {&key, 1}, orders_.subspan(i)));
        continue;
      }
      add_packed({.values = {program.apply(orders_[i].nulls_last ? IsNull : IsNotNull, {key.id})}});
      all.push_back({.value = key.id,
                     .strings = key.strings,
                     .comes_before = orders_[i].descending ? Greater : Less});
    }
    all.push_back({.value = flow.row_index()});
    return all;
  }

  // Nothing if the filters leave too little of the sample.
  [[nodiscard]] std::optional<Flow> up_to_row(const Sample& sample) const {
    Flow passing = flow_;
    const std::vector<Comparand> own = comparands(passing);
    std::vector<ValueId> wanted = passing.held;
    std::ranges::transform(own, std::back_inserter(wanted), &Comparand::value);
    Flow sampled = sample.of(passing, wanted).materialized();
    if (sampled.rows() <= sample.place()) {
      return std::nullopt;
    }
    const std::vector<Typed> keys = held_keys(sampled, keys_);
    sampled.held.erase(sampled.held.begin(), sampled.held.end() - std::ssize(own));
    Flow sorted = sort_all(std::move(sampled), keys, orders_);
    const Table last = sorted.collect(sorted.held);

    Program& program = passing.program;
    const ValueId place = program.number(Type::Int64, sample.place());
    ValueId passes = program.always_true();
    for (std::size_t i = own.size(); i-- > 0;) {
      const Comparand& each = own[i];
      const ValueId limit = passing.fetch(last.columns[i], place);
      const auto compare = [&](Function comparison) {
        return each.strings ? compare_spans(passing, comparison,
                                            Span::of(passing, *each.strings, each.value),
                                            Span::of(passing, *each.strings, limit))
                            : program.apply(comparison, {each.value, limit});
      };
      passes = program.apply(
          Or, {compare(each.comes_before), program.apply(And, {compare(Equal), passes})});
    }
    passing.filter(passes);
    return passing;
  }

  Flow flow_;
  std::vector<Typed> keys_;
  std::span<const KeyOrder> orders_;
};

}  // namespace

Flow sort_top_rows(Flow flow,
                   std::vector<Typed> keys,
                   std::span<const KeyOrder> orders,
                   std::optional<std::uint64_t> limit) {
  TopRows rows(std::move(flow), std::move(keys), orders);
  if (limit) {
    rows.select(*limit);
  }
  return std::move(rows).sorted();
}

// Each pass finds every group's next best merit.
std::optional<ValueId> may_lead_group(Flow& flow,
                                      std::span<const Typed> groups,
                                      const Typed& key,
                                      KeyOrder order,
                                      std::uint64_t limit) {
  constexpr std::uint64_t kMostPasses = 4;
  constexpr std::uint64_t kRowsALeader = 8;
  Program& program = flow.program;
  if (limit == 0 || limit > kMostPasses || flow.rows() < flow.driver().tuning().select_rows ||
      !program.checks().empty() || !std::ranges::all_of(groups, is_ordered_by_words)) {
    return std::nullopt;
  }
  const std::vector<KeyOrder> any_order(groups.size());
  const std::vector<ValueId> words = leading_words(flow, groups, any_order).values;
  const KeyPacking packing(program, words, {});
  if (packing.radixes().size() > 1 ||
      packing.radixes()[0] > Int128{flow.rows() / kRowsALeader / limit}) {
    return std::nullopt;
  }
  const ValueId slot = packing.pack(program, words)[0];
  const SortKeys first = leading_words(flow, {&key, 1}, {&order, 1});
  const ValueId merit = Merits(program, first).value();
  ValueId least = merit;
  for (std::uint64_t pass = 0; pass < limit; ++pass) {
    const ValueId candidate = pass == 0
                                  ? merit
                                  : program.apply(IfElse, {program.apply(Less, {merit, least}),
                                                           merit, program.number(Type::UInt32, 0)});
    const Column best =
        group_by_slot(flow, slot, static_cast<std::uint64_t>(packing.radixes()[0]),
                      {.kind = CellKind::Max, .input = candidate}, "for each group's threshold");
    least = program.convert(flow.fetch(best, slot), Type::UInt32);
  }
  return program.apply(GreaterEqual, {merit, least});
}

}  // namespace vc
