#pragma once

#include <cstdint>
#include <memory>

#include "core/type.h"

namespace vc {

// Safe bounds on a column's contents: exact at import, possibly loose for a computed column.
struct Statistics {
  Range range;  // Of the valid values, for the types that have one.
  bool may_have_nulls = true;

  static Statistics unknown(Type type) { return {.range = full_range(type)}; }
};

// A column's memory. The host and each back end have their own kind.
class Storage {
 public:
  virtual ~Storage() = default;
  [[nodiscard]] virtual std::uint64_t bytes() const = 0;
  // Whether a GPU had no room for it, and reads it from the host's memory.
  [[nodiscard]] virtual bool is_spilled() const { return false; }
};

struct Strings;

// Immutable. Copies share the storage.
struct Column {
  Type type = Type::Null;
  std::uint64_t rows = 0;
  Statistics statistics;
  std::shared_ptr<const Storage> storage;  // Absent in a column that is only being described.
  // The other parts of a DataType that is not primitive. Back ends ignore them.
  std::shared_ptr<const Strings> strings{};
  std::shared_ptr<const Column> high{};  // Of i64. A decimal is this times 2^64, plus the column.

  // The storage if it is of that kind, else null.
  template <typename Kind>
  [[nodiscard]] const Kind* stored_as() const {
    return dynamic_cast<const Kind*>(storage.get());
  }
};

// Byte counts stay far from overflow below this.
inline constexpr std::uint64_t kMaxRows = std::uint64_t{1} << 48;

}  // namespace vc
