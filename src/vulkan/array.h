#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "vulkan/memory.h"

namespace vc::vulkan {

// Bytes in pages of one power-of-two size; the last may be shorter. Kernels may touch the padding
// up to the next multiple of 16 bytes.
struct Array {
  std::uint64_t bytes = 0;
  std::uint64_t page_bytes = 0;
  std::vector<BufferPtr> pages;
  BufferPtr page_table;  // The pages' addresses, if there are several.

  [[nodiscard]] bool is_paged() const { return page_table != nullptr; }
  [[nodiscard]] Place place() const { return pages[0]->place; }

  // What a kernel is given: the only page's address, or the table's with the lowest bit set.
  [[nodiscard]] std::uint64_t handle() const {
    return is_paged() ? page_table->address | 1 : pages[0]->address;
  }

  // A host pointer to a range, or null unless it is mapped and within one page.
  [[nodiscard]] std::uint8_t* mapped(std::uint64_t offset, std::uint64_t size) const {
    const Buffer& page = *pages[offset / page_bytes];
    const std::uint64_t within = offset % page_bytes;
    return page.mapped != nullptr && within + size <= page_bytes ? page.mapped + within : nullptr;
  }
};

using ArrayPtr = std::shared_ptr<const Array>;

// The first `bytes` of an array, without the pages beyond them.
inline ArrayPtr truncated(const Array& array, std::uint64_t bytes) {
  auto result = std::make_shared<Array>(array);
  result->bytes = bytes;
  result->pages.resize(bytes == 0 ? 1 : ((bytes - 1) / array.page_bytes) + 1);
  if (result->pages.size() == 1) {
    result->page_table = nullptr;
  }
  return result;
}

}  // namespace vc::vulkan
