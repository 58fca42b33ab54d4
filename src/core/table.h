#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/column.h"
#include "core/data_type.h"

namespace vc {

// How a column came from Arrow, and so how it goes back.
struct ArrowLayout {
  std::string format{};       // Of its values. Empty for the type's usual one.
  Type indices = Type::Null;  // Of its dictionary, if it has one.
  bool is_ordered = false;
};

struct Field {
  std::string name;
  DataType type{};
  bool nullable = true;    // Arrow's flag, kept for export.
  std::string metadata{};  // In Arrow's binary form, kept for export.
  ArrowLayout layout{};
};

// A name is found by a plain search, so building a plan takes the square of this.
inline constexpr std::size_t kMaxColumns = 16'384;
void require_few_columns(std::size_t count);

struct Schema {
  std::vector<Field> fields;
  std::string metadata{};

  // The position of a column. Fails with the names that exist.
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] const Field& field(std::string_view name) const { return fields[index_of(name)]; }
  [[nodiscard]] bool has(std::string_view name) const {
    return std::ranges::find(fields, name, &Field::name) != fields.end();
  }
  void require_unique_names() const;
};

struct Table {
  Schema schema;
  std::vector<Column> columns;
  std::uint64_t rows = 0;  // A table without columns has rows too.
};

// Stands in for a column that nothing will read.
inline Column unread_column(const Field& field, std::uint64_t rows) {
  const Type type = field.type.primitive;
  return {.type = type, .rows = rows, .statistics = Statistics::unknown(type)};
}

// Checks that the lengths agree and the names differ.
Table make_table(Schema schema, std::vector<Column> columns);

}  // namespace vc
