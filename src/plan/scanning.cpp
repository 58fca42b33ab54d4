#include "plan/scanning.h"

#include <algorithm>

#include "plan/text/recoding.h"

namespace vc {

Typed read_column(const Column& column,
                  const DataType& type,
                  const std::function<ValueId(const Column&)>& read) {
  return {.type = type,
          .id = read(column),
          .high = column.high ? std::optional(read(*column.high)) : std::nullopt,
          .strings = column.strings};
}

Table collect_table(Flow flow, Schema schema) {
  std::vector<Typed> values;
  std::vector<ValueId> words;
  for (const Field& field : schema.fields) {
    std::ranges::copy(values.emplace_back(find_in_scope(flow.scope, field.name)).words(),
                      std::back_inserter(words));
  }
  const Table collected = flow.collect(words);
  Table table{.schema = std::move(schema), .columns = {}, .rows = collected.rows};
  auto next = collected.columns.begin();
  for (const Typed& value : values) {
    const auto high = value.high ? std::make_shared<const Column>(*next++) : nullptr;
    Column& column = table.columns.emplace_back(*next++);
    column.high = high;
    column.strings = value.strings;
  }
  return table;
}

Column concat_columns(const Flow& flow, std::vector<Column> parts) {
  std::optional<MergedStrings> merged;
  if (parts[0].strings) {
    std::vector<StringsPtr> strings(parts.size());
    std::ranges::transform(parts, strings.begin(), &Column::strings);
    merged.emplace(flow, strings);
  }
  const bool is_wide =
      std::ranges::any_of(parts, [](const Column& part) { return part.high != nullptr; });
  std::vector<Column> highs;
  for (Column& part : parts) {
    Flow rows = flow.fresh(part.rows);
    if (is_wide) {
      highs.push_back(
          part.high ? *part.high
                    : rows.column(rows.program.apply(Function::Multiply, rows.load(part), 0)));
    } else if (merged) {
      part = rows.column(merged->code_of(rows, {.id = rows.load(part), .strings = part.strings}));
    }
  }
  Column whole = flow.concat(parts);
  whole.strings = merged ? merged->strings() : nullptr;
  whole.high = is_wide ? std::make_shared<const Column>(flow.concat(highs)) : nullptr;
  return whole;
}

}  // namespace vc
