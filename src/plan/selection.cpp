#include "plan/selection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/bitmap.h"
#include "plan/group_table.h"
#include "plan/sample.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

// As many counts as fit the least shared memory that a GPU may have.
constexpr unsigned kHistogramBits = 12;
constexpr std::uint64_t kRowsASample = 128;
constexpr std::uint64_t kLargestSample = 1 << 16;

// Which value is wanted, counted from the smallest, and where it goes.
struct Wanted {
  std::uint64_t position = 0;
  std::uint64_t* word = nullptr;
};

// Narrows the words down by a sample, and by histograms of their leading bits. A flow holds words
// below 2^bits, to which `base` must be added.
class RadixSelection {
 public:
  explicit RadixSelection(std::span<const Expr* const> quantiles)
      : quantiles_(quantiles), words_(quantiles.size()) {}

  // Nothing if there are no rows.
  std::vector<std::uint64_t> run(const Flow& flow, unsigned bits) {
    const std::optional<Range> likely = bits > kHistogramBits ? likely_words(flow) : std::nullopt;
    if (!likely || !select_within(flow, *likely)) {
      select(flow, 0, bits, {});
    }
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

  static std::vector<std::uint64_t> sorted_words(Flow flow) {
    const ValueId word = flow.held[0];
    Flow sorted = sort_flow(std::move(flow), {{word}});
    return sorted.driver().read_words(sorted.column(sorted.held[0]));
  }

  // Bounds on all the wanted words, if a sample gives close ones.
  [[nodiscard]] std::optional<Range> likely_words(const Flow& flow) const {
    const std::uint64_t few = flow.driver().tuning().select_rows;
    const auto [first, last] = std::ranges::minmax(quantiles_, {}, &Expr::quantile);
    if (flow.rows() < 4 * few || !flow.driver().options().computes ||
        !flow.program.checks().empty() || last->quantile - first->quantile > 0.125) {
      return std::nullopt;
    }
    const std::vector<std::uint64_t> sample = sorted_words(sample_of(
        flow, std::clamp<std::uint64_t>(flow.rows() / kRowsASample, 1, kLargestSample), flow.held));
    const auto size = static_cast<double>(sample.size());
    const double error = sampling_error(size / 4);
    const auto word_at = [&](double place, Int128 otherwise) {
      return place >= 0 && place < size ? sample[static_cast<std::size_t>(place)] : otherwise;
    };
    const Range all = flow.program[flow.held[0]].range;
    return Range{.min = word_at((size * first->quantile) - error, all.min),
                 .max = word_at((size * last->quantile) + error, all.max)};
  }

  // False if a wanted word is not.
  bool select_within(Flow flow, const Range& bounds) {
    Program& program = flow.program;
    const ValueId above_least = program.apply(Subtract, flow.held[0], bounds.min);
    const ValueId is_within = program.apply(LessEqual, above_least, bounds.span());
    const std::array counted = {
        Accumulator{Accumulation::CountTrue, program.always_true()},
        Accumulator{Accumulation::CountTrue, program.apply(Less, flow.held[0], bounds.min)},
        Accumulator{Accumulation::CountTrue, is_within}};
    const std::vector<State> counts =
        flow.reduce(counted, [] { return "the rows before and within the sample's bounds"; });
    std::vector<Wanted> wanted = positions_among(counts[0].low);
    for (Wanted& each : wanted) {
      each.position -= counts[1].low;
      *each.word = static_cast<std::uint64_t>(bounds.min);
      if (each.position >= counts[2].low) {
        return false;
      }
    }
    if (!wanted.empty() && bounds.span() != 0) {
      select(narrowed(std::move(flow), is_within, above_least, bounds.span(), counts[2].low),
             static_cast<std::uint64_t>(bounds.min), std::bit_width(bounds.span()), wanted);
    }
    return true;
  }

  // At first nothing is `wanted`, because the positions depend on the count.
  void select(Flow flow, std::uint64_t base, unsigned bits, std::vector<Wanted> wanted) {
    Driver& driver = flow.driver();
    const ValueId word = flow.held[0];
    if (flow.rows() < driver.tuning().select_rows) {
      const std::vector<std::uint64_t> all = sorted_words(std::move(flow));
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
        const ValueId is_inside = flow.program.apply(Equal, bucket, i);
        const ValueId remainder = flow.program.apply(Subtract, word, i << rest);
        select(narrowed(flow, is_inside, remainder, low_bits(rest), counts[i]), base + (i << rest),
               rest, inside);
      }
    }
  }

  // To the `count` rows that it keeps, whose new words are at most `most`.
  static Flow narrowed(Flow flow,
                       ValueId keep,
                       ValueId word,
                       std::uint64_t most,
                       std::uint64_t count) {
    flow.filter(keep);
    flow.held = {flow.program.bounded(word, {.min = 0, .max = most})};
    return count <= flow.rows() / 4 ? flow.materialized() : flow;
  }

  std::span<const Expr* const> quantiles_;
  std::vector<std::uint64_t> words_;
  std::uint64_t count_ = 0;
};

}  // namespace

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
