#include "core/table.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.h"
#include "core/spelling.h"

namespace vc {

std::size_t Schema::index_of(std::string_view name) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].name == name) {
      return i;
    }
  }
  std::vector<std::string_view> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  if (const auto near = near_matches(name, names); !near.empty()) {
    fail(ErrorKind::UnknownColumn, "unknown column '{}'; did you mean '{}'?", name,
         fmt::join(near, "' or '"));
  }
  constexpr std::size_t kMostListed = 20;
  std::string known = fields.empty() ? "none" : "";
  for (std::size_t i = 0; i < std::min(fields.size(), kMostListed); ++i) {
    known += fmt::format("{}'{}'", i == 0 ? "" : ", ", fields[i].name);
  }
  fail(ErrorKind::UnknownColumn, "unknown column '{}'; the columns are {}{}", name, known,
       fields.size() > kMostListed ? ", ..." : "");
}

void require_few_columns(std::size_t count) {
  if (count > kMaxColumns) {
    fail(ErrorKind::Unsupported, "{} columns are past the limit of {}", count, kMaxColumns);
  }
}

void Schema::require_unique_names() const {
  require_few_columns(fields.size());
  std::vector<std::string_view> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  // Comparing the sizes first spares most looks at the bytes.
  std::ranges::sort(names, {}, [](std::string_view name) { return std::pair(name.size(), name); });
  if (const auto twin = std::ranges::adjacent_find(names); twin != names.end()) {
    fail(ErrorKind::InvalidArgument, "two columns are named '{}'; rename one", *twin);
  }
}

Table make_table(Schema schema, std::vector<Column> columns) {
  schema.require_unique_names();
  const std::uint64_t rows = columns.empty() ? 0 : columns[0].rows;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].rows != rows) {
      fail(ErrorKind::LengthMismatch, "lengths differ: '{}' has {} rows and '{}' has {}",
           schema.fields[0].name, rows, schema.fields[i].name, columns[i].rows);
    }
  }
  return {.schema = std::move(schema), .columns = std::move(columns), .rows = rows};
}

}  // namespace vc
