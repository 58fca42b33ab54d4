// Checks Arrow data and views it as host columns, without copying.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/host_column.h"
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

  [[nodiscard]] Table table() const;

  // Reads a stream to its end. The stream itself stays the caller's.
  static Table read(ArrowArrayStream& stream);

 private:
  struct OwnedBatches;

  bool is_struct_ = false;
  Schema schema_;
  std::vector<std::vector<Chunk>> chunks_;
  std::uint64_t rows_ = 0;
  std::shared_ptr<OwnedBatches> owned_;
};

bool is_arrow_struct(const ArrowSchema& schema);

}  // namespace vc
