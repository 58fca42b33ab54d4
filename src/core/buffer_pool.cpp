#include "core/buffer_pool.h"

#include <bit>

#include "core/error.h"
#include "core/numeric.h"

namespace vc {
namespace {

constexpr std::uint64_t kSmallFootprint = 256 << 20;

}  // namespace

// Sixteen classes between powers of two waste at most 6%.
std::uint64_t BufferPool::capacity_for(std::uint64_t bytes) {
  return round_up(std::max<std::uint64_t>(bytes, 1),
                  std::max<std::uint64_t>(256, std::bit_floor(bytes) / 16));
}

BufferPool::Buffer BufferPool::allocate(std::uint64_t bytes) {
  struct Lease {
    std::shared_ptr<BufferPool> pool;
    std::uint64_t capacity = 0;
    Buffer buffer;
    ~Lease() {
      if (buffer) {
        pool->give_back(capacity, std::move(buffer));
      }
    }
  };
  const auto lease = std::make_shared<Lease>();
  lease->pool = shared_from_this();
  lease->capacity = capacity_for(bytes);
  lease->buffer = take(lease->capacity);
  return {lease, lease->buffer.get()};
}

MemoryUse BufferPool::use() const {
  const std::scoped_lock lock(mutex_);
  return {.limit = options_.limit, .live = live_, .pooled = pooled_};
}

BufferPool::Buffer BufferPool::take(std::uint64_t capacity) {
  const std::scoped_lock lock(mutex_);
  Buffer buffer;
  if (const auto found = free_.find(capacity); found != free_.end()) {
    buffer = std::move(free_.extract(found).mapped());
    pooled_ -= capacity;
  } else {
    if (capacity > options_.limit - live_) {
      fail(ErrorKind::OutOfMemory,
           "out of {} memory: {} more bytes are needed, with {} in use and a limit of {}",
           options_.name, capacity, live_, options_.limit);
    }
    // A container may allow far less than the machine has, so the pool follows the program's needs.
    peak_ = std::max(peak_, live_ + capacity);
    shrink_to(std::min(options_.limit, std::max(2 * peak_, kSmallFootprint)) - live_ - capacity);
    try {
      buffer = options_.create(capacity);
    } catch (const std::exception&) {
      shrink_to(0);
      buffer = options_.create(capacity);
    }
  }
  live_ += capacity;
  return buffer;
}

void BufferPool::give_back(std::uint64_t capacity, Buffer buffer) noexcept {
  const std::scoped_lock lock(mutex_);
  live_ -= capacity;
  try {
    free_.emplace(capacity, std::move(buffer));
  } catch (const std::bad_alloc&) {
    return;
  }
  pooled_ += capacity;
  shrink_to(options_.most_pooled);
}

void BufferPool::shrink_to(std::uint64_t bytes) {
  while (pooled_ > bytes) {
    pooled_ -= free_.extract(std::prev(free_.end())).key();
  }
}

}  // namespace vc
