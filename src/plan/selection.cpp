#include "plan/selection.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/bitmap.h"
#include "plan/group_table.h"
#include "plan/sort_flow.h"

namespace vc {
namespace {

using enum Function;

// As many counts as fit the least shared memory that a GPU may have.
constexpr unsigned kHistogramBits = 12;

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
