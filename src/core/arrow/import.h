// Checks Arrow data and turns it into a table.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/arrow/column_import.h"
#include "core/table.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

// A struct's children become the columns. Any other type becomes the only column.
class ArrowImporter {
 public:
  explicit ArrowImporter(const ArrowSchema& schema);

  // Views a batch that stays the caller's, until adopt() is called.
  void add(const ArrowArray& batch);
  // Takes over a batch. It is released when the last column that views it is gone.
  void adopt(ArrowArray& batch);

  [[nodiscard]] Table table(const ImportOptions& options) const;

  // Reads a stream to its end. The stream itself stays the caller's.
  static Table read(ArrowArrayStream& stream, const ImportOptions& options);

 private:
  struct OwnedBatches;

  bool is_struct_ = false;
  Schema schema_;
  std::vector<ColumnImporter> columns_;
  std::uint64_t rows_ = 0;
  std::shared_ptr<OwnedBatches> owned_;
};

bool is_arrow_struct(const ArrowSchema& schema);

}  // namespace vc
