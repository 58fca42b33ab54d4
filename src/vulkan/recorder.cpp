#include "vulkan/recorder.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <utility>

#include "core/error.h"
#include "core/numeric.h"

namespace vc::vulkan {
namespace {

constexpr VkPipelineStageFlags kWorkStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

// Waking from a blocking wait costs about 30 µs, which is noise only for longer work than this.
constexpr std::chrono::milliseconds kPollingTime{2};

}  // namespace

Recorder::Recorder(std::shared_ptr<Device> device, Queue& queue, std::shared_ptr<MemoryPool> memory)
    : device_(std::move(device)), memory_(std::move(memory)), queue_(queue), api_(device_->api()) {
  command_pool_ =
      device_->create(api_.vkCreateCommandPool, api_.vkDestroyCommandPool,
                      VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                              .queueFamilyIndex = queue_.family});
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = command_pool_.get(),
                                         .commandBufferCount = 1};
  check(api_.vkAllocateCommandBuffers(device_->handle(), &info, &commands_),
        "allocating a command buffer");
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  timeline_ = device_->create(
      api_.vkCreateSemaphore, api_.vkDestroySemaphore,
      VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type});
}

Recorder::~Recorder() {
  abandon();
}

BufferPtr Recorder::allocate_buffer(std::uint64_t bytes, Place place) {
  try {
    return memory_->allocate(bytes, place);
  } catch (const Error&) {
    wait();
    return memory_->allocate(bytes, place);
  }
}

ArrayPtr Recorder::allocate(std::uint64_t bytes, Place place) {
  auto array = std::make_shared<Array>();
  array->bytes = bytes;
  array->page_bytes = device_->tuning().page_bytes;
  std::uint64_t offset = 0;
  do {
    array->pages.push_back(allocate_buffer(std::min(array->page_bytes, bytes - offset), place));
    offset += array->page_bytes;
  } while (offset < bytes);
  if (array->pages.size() > 1) {
    std::vector<std::uint64_t> addresses(array->pages.size());
    std::ranges::transform(array->pages, addresses.begin(), &Buffer::address);
    array->page_table = allocate_buffer(addresses.size() * sizeof(std::uint64_t), Place::Device);
    prepare(std::array{Access{.array = array, .writes = true}});
    update(*array->page_table, addresses);
  }
  return array;
}

ArrayPtr Recorder::allocate_zeroed(std::uint64_t bytes) {
  ArrayPtr array = allocate(bytes);
  prepare(std::array{Access{.array = array, .writes = true}});
  for (const BufferPtr& page : array->pages) {
    api_.vkCmdFillBuffer(commands_, page->handle, 0, VK_WHOLE_SIZE, 0);
  }
  return array;
}

ArrayPtr Recorder::allocate_filled(std::span<const std::uint64_t> words) {
  ArrayPtr array = allocate(words.size_bytes());
  prepare(std::array{Access{.array = array, .writes = true}});
  for (const BufferPtr& page : array->pages) {
    const auto part = words.first(std::min<std::size_t>(words.size(), array->page_bytes / 8));
    update(*page, part);
    words = words.subspan(part.size());
  }
  return array;
}

ArrayPtr Recorder::allocate_on_host(std::uint64_t bytes) {
  return std::make_shared<Array>(Array{.bytes = bytes,
                                       .page_bytes = std::uint64_t{1} << 63,
                                       .pages = {memory_->allocate(bytes, Place::Host)}});
}

void Recorder::update(const Buffer& buffer, std::span<const std::uint64_t> words) {
  constexpr std::size_t kMostWords = 65536 / sizeof(std::uint64_t);
  for (std::size_t done = 0; done < words.size(); done += kMostWords) {
    const auto part = words.subspan(done, std::min(kMostWords, words.size() - done));
    api_.vkCmdUpdateBuffer(commands_, buffer.handle, done * sizeof(std::uint64_t),
                           part.size_bytes(), part.data());
  }
}

void Recorder::copy(const ArrayPtr& source,
                    std::uint64_t source_offset,
                    const ArrayPtr& target,
                    std::uint64_t target_offset,
                    std::uint64_t bytes) {
  prepare(std::array{Access{.array = source}, Access{.array = target, .writes = true}});
  while (bytes > 0) {
    VkBufferCopy region{.srcOffset = source_offset % source->page_bytes,
                        .dstOffset = target_offset % target->page_bytes};
    region.size = std::min<std::uint64_t>(
        {bytes, source->page_bytes - region.srcOffset, target->page_bytes - region.dstOffset});
    api_.vkCmdCopyBuffer(commands_, source->pages[source_offset / source->page_bytes]->handle,
                         target->pages[target_offset / target->page_bytes]->handle, 1, &region);
    source_offset += region.size;
    target_offset += region.size;
    bytes -= region.size;
  }
}

void Recorder::dispatch(const KernelPtr& kernel,
                        std::uint64_t groups,
                        std::span<const std::uint64_t> push_words,
                        std::span<const Access> accesses) {
  prepare(accesses);
  in_use_.push_back(kernel);
  api_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline.get());
  api_.vkCmdPushConstants(commands_, device_->layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<std::uint32_t>(push_words.size_bytes()), push_words.data());
  // Vulkan promises only 65,535 groups in each dimension.
  const std::uint64_t height = std::max<std::uint64_t>(1, ceil_div(groups, 65535));
  api_.vkCmdDispatch(commands_, static_cast<std::uint32_t>(ceil_div(groups, height)),
                     static_cast<std::uint32_t>(height), 1);
}

void Recorder::begin() {
  device_->check(api_.vkResetCommandPool(device_->handle(), command_pool_.get(), 0),
                 "resetting commands");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(api_.vkBeginCommandBuffer(commands_, &info), "recording commands");
  state_ = State::Recording;
  timing_ = timed_;
  if (timing_) {
    if (!timestamps_) {
      timestamps_ =
          device_->create(api_.vkCreateQueryPool, api_.vkDestroyQueryPool,
                          VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                .queryCount = 2});
    }
    api_.vkCmdResetQueryPool(commands_, timestamps_.get(), 0, 2);
    api_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps_.get(), 0);
  }
}

void Recorder::prepare(std::span<const Access> accesses) {
  if (state_ == State::Submitted) {
    wait();
  }
  if (state_ == State::Idle) {
    begin();
  }
  const auto is_hazard = [&](const Access& access) {
    const Buffer* page = access.array->pages[0].get();
    return std::ranges::find(written_, page) != written_.end() ||
           (access.writes && std::ranges::find(read_, page) != read_.end());
  };
  if (std::ranges::any_of(accesses, is_hazard)) {
    barrier(kWorkStages, kReads | kWrites);
    read_.clear();
    written_.clear();
  }
  for (const Access& access : accesses) {
    const Buffer* page = access.array->pages[0].get();
    in_use_.push_back(access.array);
    (access.writes ? written_ : read_).push_back(page);
    host_will_read_ = host_will_read_ || (access.writes && page->mapped != nullptr);
  }
}

void Recorder::barrier(VkPipelineStageFlags next_stages, VkAccessFlags next_access) {
  const VkMemoryBarrier memory{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = queue_.computes ? kWrites : VkAccessFlags{VK_ACCESS_TRANSFER_WRITE_BIT},
      .dstAccessMask = next_access};
  api_.vkCmdPipelineBarrier(
      commands_,
      queue_.computes ? kWorkStages : VkPipelineStageFlags{VK_PIPELINE_STAGE_TRANSFER_BIT},
      next_stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Recorder::submit() {
  if (state_ != State::Recording) {
    return;
  }
  if (timing_) {
    api_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_.get(), 1);
  }
  if (host_will_read_) {
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  }
  check(api_.vkEndCommandBuffer(commands_), "recording commands");
  const std::uint64_t next = submissions_ + 1;
  VkSemaphore timeline = timeline_.get();
  const VkTimelineSemaphoreSubmitInfo values{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &next};
  device_->submit(queue_, {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .pNext = &values,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands_,
                           .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &timeline});
  submissions_ = next;
  state_ = State::Submitted;
}

VkResult Recorder::await() noexcept {
  VkSemaphore timeline = timeline_.get();
  // Polling would take a core away from a software driver.
  if (!device_->physical().is_software()) {
    const auto deadline = std::chrono::steady_clock::now() + kPollingTime;
    do {
      std::uint64_t ended = 0;
      const VkResult result = api_.vkGetSemaphoreCounterValue(device_->handle(), timeline, &ended);
      if (result != VK_SUCCESS || ended == submissions_) {
        return result;
      }
    } while (std::chrono::steady_clock::now() < deadline);
  }
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &timeline,
                                 .pValues = &submissions_};
  return api_.vkWaitSemaphores(device_->handle(), &info, std::numeric_limits<std::uint64_t>::max());
}

void Recorder::wait() {
  submit();
  if (state_ == State::Submitted) {
    const VkResult result = await();
    state_ = State::Idle;
    abandon();
    device_->check(result, "waiting for the device");
    if (timing_) {
      add_elapsed_time();
    }
  }
}

void Recorder::abandon() noexcept {
  if (state_ == State::Submitted) {
    await();
  }
  state_ = State::Idle;
  host_will_read_ = false;
  read_.clear();
  written_.clear();
  in_use_.clear();
}

void Recorder::add_elapsed_time() {
  std::array<std::uint64_t, 2> ticks{};
  device_->check(api_.vkGetQueryPoolResults(device_->handle(), timestamps_.get(), 0, 2,
                                            sizeof(ticks), ticks.data(), sizeof(ticks[0]),
                                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                 "reading timestamps");
  const PhysicalDevice& physical = device_->physical();
  const std::uint64_t elapsed =
      (ticks[1] - ticks[0]) & (~std::uint64_t{0} >> (64 - physical.timestamp_bits));
  seconds_ += static_cast<double>(elapsed) * physical.properties.limits.timestampPeriod * 1e-9;
}

double Recorder::take_seconds() {
  return std::exchange(seconds_, 0);
}

}  // namespace vc::vulkan
