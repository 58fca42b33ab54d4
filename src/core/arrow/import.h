// Checks Arrow data and turns it into a table.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "core/arrow/column_import.h"
#include "core/table.h"
#include "vulkan_columnar/vc_arrow_abi.h"

namespace vc {

// Releases an Arrow struct unless it was moved away.
template <typename Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }

  void take_over(Struct& source) {
    static_cast<Struct&>(*this) = source;
    source.release = nullptr;
  }
};

// A struct's children become the columns. Any other type becomes the only column.
class ArrowImporter {
 public:
  explicit ArrowImporter(const ArrowSchema& schema);

  // Views a batch that stays the caller's, until adopt() is called.
  void add(const ArrowArray& batch);
  // Takes over a batch. It is released when the last column that views it is gone.
  void adopt(ArrowArray& batch);

  [[nodiscard]] std::uint64_t bytes() const;
  // With `wanted`, the other columns are neither converted nor placed.
  [[nodiscard]] Table table(const ImportOptions& options,
                            const std::vector<bool>& wanted = {}) const;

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
