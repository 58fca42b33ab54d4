// Reads Arrow streams, whole or a part at a time.
#pragma once

#include <atomic>
#include <optional>

#include "core/arrow/import.h"

namespace vc {

// The stream itself stays the caller's.
Table read_whole(ArrowArrayStream& stream, const ImportOptions& options);

// A stream that one query may read.
class TableStream {
 public:
  // Reads only the schema. The stream stays the caller's until adopt() is called.
  TableStream(ArrowArrayStream& stream, ImportOptions options, std::uint64_t part_bytes);
  void adopt(ArrowArrayStream& stream) noexcept { stream_.take_over(stream); }

  [[nodiscard]] const Table& empty() const { return empty_; }
  // Calls `visit` with each part, of which there is at least one, until that returns false. Then
  // releases the stream.
  void read(const std::vector<bool>& wanted, const std::function<bool(const Table&)>& visit);

 private:
  Released<ArrowArrayStream> stream_;
  Released<ArrowSchema> schema_;
  ImportOptions options_;
  std::uint64_t part_bytes_;
  Table empty_;
  std::atomic<bool> is_read_ = false;
};

}  // namespace vc
