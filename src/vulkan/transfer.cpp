#include "vulkan/transfer.h"

#include <algorithm>
#include <utility>

#include "core/numeric.h"

namespace vc::vulkan {
namespace {

constexpr std::uint64_t kSmallestBlock = 256 << 10;
constexpr std::uint64_t kLargestBlock = 2 << 20;
// More threads than this only contend for memory bandwidth.
constexpr unsigned kMostThreads = 16;

}  // namespace

struct Transfer::Slot {
  Slot(const std::shared_ptr<Device>& device,
       const std::shared_ptr<MemoryPool>& memory,
       unsigned worker)
      : recorder(device, device->copy_queue(worker), memory),
        staging(recorder.allocate_on_host(kLargestBlock)) {}

  [[nodiscard]] std::uint8_t* block() const { return staging->mapped(0, size); }

  Recorder recorder;
  ArrayPtr staging;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // 0 while no block is under way.
};

Transfer::Transfer(std::shared_ptr<Device> device,
                   std::shared_ptr<MemoryPool> memory,
                   unsigned threads)
    : device_(std::move(device)),
      memory_(std::move(memory)),
      threads_(threads, kMostThreads),
      slots_(threads_.size()) {}

void Transfer::upload(const ArrayPtr& array, const BlockVisitor& fill) {
  run(
      *array, fill,
      [&](Slot& slot) {
        fill(slot.offset, slot.size, slot.block());
        slot.recorder.copy(slot.staging, 0, array, slot.offset, slot.size);
      },
      [](Slot&) {});
}

void Transfer::download(const ArrayPtr& array, const BlockVisitor& read) {
  run(
      *array, read,
      [&](Slot& slot) { slot.recorder.copy(array, slot.offset, slot.staging, 0, slot.size); },
      [&](Slot& slot) { read(slot.offset, slot.size, slot.block()); });
}

void Transfer::run(const Array& array,
                   const BlockVisitor& visit,
                   const Step& start,
                   const Step& finish) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t block_bytes =
      std::clamp(round_up(array.bytes / (4 * slots_.size()), 4096), kSmallestBlock, kLargestBlock);
  const auto drain = [&](const std::shared_ptr<Slot>& slot) {
    if (slot && slot->size != 0) {
      slot->recorder.wait();
      finish(*slot);
      slot->size = 0;
    }
  };
  const auto work = [&](Tasks& blocks, unsigned worker) {
    auto& [current, other] = slots_[worker];
    while (const std::optional<std::uint64_t> block = blocks.next()) {
      const std::uint64_t offset = *block * block_bytes;
      const std::uint64_t size = std::min(block_bytes, array.bytes - offset);
      if (std::uint8_t* mapped = array.mapped(offset, size)) {
        visit(offset, size, mapped);
        continue;
      }
      if (current && current->size != 0) {
        std::swap(current, other);
      }
      drain(current);
      if (!current) {
        current = std::make_shared<Slot>(device_, memory_, worker);
      }
      current->offset = offset;
      current->size = size;
      start(*current);
      current->recorder.submit();
    }
    drain(other);
    drain(current);
  };
  try {
    threads_.run(ceil_div(array.bytes, block_bytes), work);
  } catch (...) {
    // Destroying a slot waits for its copy.
    std::ranges::fill(slots_, Slots{});
    throw;
  }
}

}  // namespace vc::vulkan
