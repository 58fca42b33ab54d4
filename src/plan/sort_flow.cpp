#include "plan/sort_flow.h"

#include <algorithm>
#include <map>

namespace vc {
namespace {

bool is_sortable(const Value& value) {
  return !value.nullable && byte_width(value.type) != 0;
}

class SortSteps {
 public:
  SortSteps(Driver& driver, Explanation& explanation, bool descending)
      : driver_(driver), explanation_(explanation), descending_(descending) {}

  SortedColumns sort(const Column& keys, const std::optional<Column>& payload) {
    SortedColumns sorted = driver_.sort(
        driver_.make_resident(keys),
        payload ? std::optional(driver_.make_resident(*payload)) : std::nullopt, descending_);
    for (const StepReport& step : driver_.take_reports()) {
      explanation_.add(
          step, {},
          Explanation::line("keys", describe_column(keys)) +
              (payload ? Explanation::line("payload", describe_column(*payload)) : ""));
    }
    return sorted;
  }

  // Stable sorts from the least significant word up. The payload is the permutation.
  SortedColumns sort_row_numbers(std::span<const Column> words) {
    Flow numbers(driver_, explanation_, words[0].rows);
    numbers.note("number", [] { return "the rows"; });
    const ValueId number = numbers.row_index();
    SortedColumns sorted = sort(words.back(), numbers.collect({&number, 1}).columns[0]);
    for (std::size_t i = words.size() - 1; i-- > 0;) {
      Flow reordered(driver_, explanation_, words[0].rows);
      reordered.note("gather", [] { return "the next word of the keys"; });
      const ValueId word = reordered.fetch(words[i], reordered.load(sorted.payload.value()));
      sorted = sort(reordered.collect({&word, 1}).columns[0], sorted.payload);
    }
    return sorted;
  }

 private:
  Driver& driver_;
  Explanation& explanation_;
  bool descending_;
};

}  // namespace

Flow sort_flow(Driver& driver,
               Explanation& explanation,
               Flow input,
               std::span<const SortKey> keys) {
  // One plain key is sorted as it is, and so comes out sorted with no gather.
  const bool is_plain = keys.size() == 1 && is_sortable(input.program[keys[0].value]);
  std::vector<ValueId> values =
      is_plain ? std::vector{keys[0].value} : lower_sort_words(input.program, keys);
  const std::size_t words = values.size();
  std::map<ValueId, std::size_t> positions;
  if (is_plain) {
    positions[values[0]] = 0;
  } else {
    input.note("pack", [&] {
      return fmt::format("the keys into {} word{}", words, words == 1 ? "" : "s");
    });
  }
  const std::map<std::string_view, ValueId> named(input.scope.begin(), input.scope.end());
  for (const auto& [name, id] : named) {
    if (positions.try_emplace(id, values.size()).second) {
      values.push_back(id);
    }
  }
  // So does a single plain payload. Several would each cost more in the passes than in a gather.
  const bool carries_payload =
      words == 1 &&
      (values.size() == 1 || (values.size() == 2 && is_sortable(input.program[values[1]])));
  const Table table = input.collect(values);

  SortSteps steps(driver, explanation, is_plain && keys[0].order.descending);
  const SortedColumns sorted =
      carries_payload
          ? steps.sort(table.columns[0],
                       values.size() == 2 ? std::optional(table.columns[1]) : std::nullopt)
          : steps.sort_row_numbers(std::span(table.columns).first(words));

  Flow output(driver, explanation, table.rows);
  output.note("scan", [&] {
    return carries_payload ? "the sorted rows" : "the rows, through the sorted order";
  });
  std::vector<ValueId> results(values.size());
  if (is_plain) {
    results[0] = output.load(sorted.keys);
  }
  if (sorted.payload) {
    const ValueId payload = output.load(*sorted.payload);
    for (std::size_t i = words; i < values.size(); ++i) {
      results[i] = carries_payload ? payload : output.fetch(table.columns[i], payload);
    }
  }
  for (const auto& [name, id] : named) {
    output.scope[name] = results[positions[id]];
  }
  return output;
}

}  // namespace vc
