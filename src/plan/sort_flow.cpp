#include "plan/sort_flow.h"

#include <algorithm>
#include <map>

namespace vc {
namespace {

bool is_sortable(const Value& value) {
  return !value.nullable && byte_width(value.type) != 0;
}

// What a sort collects from its input: the key's words, and then each other column once.
struct SortInput {
  std::vector<ValueId> values;
  std::size_t words = 0;
  std::map<std::string_view, std::size_t> positions{};
  // One plain key is sorted as it is, and so comes out sorted with no gather.
  bool is_plain_key = false;
  // So does a single plain payload. Several would each cost more in the passes than in a gather.
  bool carries_payload = false;
};

SortInput choose_input(Flow& flow, std::span<const SortKey> keys) {
  const bool is_plain_key = keys.size() == 1 && is_sortable(flow.program[keys[0].value]);
  SortInput input{
      .values = is_plain_key ? std::vector{keys[0].value} : lower_sort_words(flow.program, keys),
      .is_plain_key = is_plain_key};
  input.words = input.values.size();
  std::map<ValueId, std::size_t> collected;
  if (is_plain_key) {
    collected[input.values[0]] = 0;
  } else {
    flow.note("pack", [&] {
      return fmt::format("the keys into {} of 64 bits", input.words == 1 ? "a word" : "words");
    });
  }
  // In the order of names, so that the same query gives the same kernel.
  for (const auto& [name, id] : std::map(flow.scope.begin(), flow.scope.end())) {
    const auto [entry, is_new] = collected.try_emplace(id, input.values.size());
    input.positions[name] = entry->second;
    if (is_new) {
      input.values.push_back(id);
    }
  }
  const std::size_t others = input.values.size() - input.words;
  input.carries_payload =
      input.words == 1 &&
      (others == 0 || (others == 1 && is_sortable(flow.program[input.values[1]])));
  return input;
}

class SortSteps {
 public:
  SortSteps(Driver& driver, Explanation& explanation, bool descending)
      : driver_(driver), explanation_(explanation), descending_(descending) {}

  // The keys, and the payload if there is one.
  std::vector<Column> sort(std::vector<Column> columns) {
    std::string lines;
    for (Column& column : columns) {
      column = driver_.make_resident(column);
      if (driver_.options().reports) {
        lines += Explanation::line(lines.empty() ? "keys" : "payload",
                                   describe_column(column, driver_.tuning()));
      }
    }
    SortedColumns sorted = driver_.sort(
        columns[0], columns.size() > 1 ? std::optional(columns[1]) : std::nullopt, descending_);
    for (const StepReport& step : driver_.take_reports()) {
      explanation_.add(step, {}, lines);
    }
    columns[0] = std::move(sorted.keys);
    if (sorted.payload) {
      columns[1] = std::move(*sorted.payload);
    }
    return columns;
  }

  // Stable sorts from the least significant word up. The payload is the permutation.
  std::vector<Column> sort_row_numbers(std::span<const Column> words) {
    Flow numbers(driver_, explanation_, words[0].rows);
    numbers.note("number", [] { return "the rows"; });
    const ValueId number = numbers.row_index();
    std::vector<Column> sorted = sort({words.back(), numbers.collect({&number, 1}).columns[0]});
    for (std::size_t i = words.size() - 1; i-- > 0;) {
      Flow reordered(driver_, explanation_, words[0].rows);
      reordered.note("gather", [] { return "the next word of the keys"; });
      const ValueId word = reordered.fetch(words[i], reordered.load(sorted[1]));
      sorted = sort({reordered.collect({&word, 1}).columns[0], sorted[1]});
    }
    return sorted;
  }

 private:
  Driver& driver_;
  Explanation& explanation_;
  bool descending_;
};

}  // namespace

Flow sort_flow(Driver& driver, Explanation& explanation, Flow flow, std::span<const SortKey> keys) {
  const SortInput input = choose_input(flow, keys);
  const Table table = flow.collect(input.values);
  SortSteps steps(driver, explanation, input.is_plain_key && keys[0].order.descending);
  const std::vector<Column> sorted =
      input.carries_payload ? steps.sort(table.columns)
                            : steps.sort_row_numbers(std::span(table.columns).first(input.words));

  Flow output(driver, explanation, table.rows);
  output.note("scan", [&] {
    return input.carries_payload ? "the sorted rows" : "the rows, through the sorted order";
  });
  const ValueId key = output.load(sorted.front());
  const ValueId payload = output.load(sorted.back());
  for (const auto& [name, position] : input.positions) {
    if (position == 0) {
      output.scope[name] = key;
    } else {
      output.scope[name] =
          input.carries_payload ? payload : output.fetch(table.columns[position], payload);
    }
  }
  return output;
}

}  // namespace vc
