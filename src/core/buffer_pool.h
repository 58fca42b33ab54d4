#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

namespace vc {

struct MemoryUse {
  std::uint64_t limit = 0;
  std::uint64_t live = 0;
  std::uint64_t pooled = 0;

  [[nodiscard]] std::uint64_t free() const { return limit - live; }
};

// Keeps freed buffers for reuse, because new memory is slow to get from a driver or a kernel. Live
// and pooled buffers together stay within the limit. Its buffers keep the pool alive.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  using Buffer = std::shared_ptr<void>;

  struct Options {
    std::string_view name = "host";  // Of the memory, for errors.
    std::uint64_t limit = ~std::uint64_t{0};
    std::uint64_t most_pooled;                             // Other programs share the memory.
    std::function<Buffer(std::uint64_t capacity)> create;  // Throws if there is no room.
  };

  static std::shared_ptr<BufferPool> make(Options options) {
    return std::shared_ptr<BufferPool>(new BufferPool(std::move(options)));
  }

  // The size of the buffer that serves a request.
  static std::uint64_t capacity_for(std::uint64_t bytes);

  Buffer allocate(std::uint64_t bytes);
  [[nodiscard]] MemoryUse use() const;

 private:
  explicit BufferPool(Options options) : options_(std::move(options)) {}

  Buffer take(std::uint64_t capacity);
  void give_back(std::uint64_t capacity, Buffer buffer) noexcept;
  void shrink_to(std::uint64_t bytes);

  const Options options_;
  mutable std::mutex mutex_;
  std::uint64_t live_ = 0;
  std::uint64_t pooled_ = 0;
  std::uint64_t peak_ = 0;  // Of the live bytes.
  std::multimap<std::uint64_t, Buffer> free_;
};

}  // namespace vc
