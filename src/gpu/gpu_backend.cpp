#include "gpu/gpu_backend.h"

#include "core/host_column.h"
#include "gpu/collect.h"
#include "gpu/device_column.h"
#include "gpu/group.h"
#include "gpu/index.h"
#include "gpu/placement.h"
#include "gpu/reduce.h"
#include "gpu/running_total.h"
#include "gpu/sort.h"
#include "gpu/spill.h"

namespace vc::gpu {
namespace {

class GpuSession final : public Session {
 public:
  GpuSession(Runtime& runtime, bool timed) : runtime_(runtime), stream_(runtime, timed) {}

  Column make_resident(const Column& column) override {
    return column.stored_as<DeviceStorage>() != nullptr
               ? column
               : upload(column, stream_, runtime_.transfer);
  }

  std::unique_ptr<CollectSink> open_collect(const Pipeline& pipeline,
                                            std::span<const ValueId> outputs,
                                            std::uint64_t capacity) override {
    const std::uint64_t bytes = result_bytes(pipeline.program, outputs, capacity, stream_.tuning());
    return place_for(stream_, bytes, Claim::Result) == vulkan::Place::Spill
               ? open_spill(stream_, pipeline, outputs, capacity)
               : gpu::open_collect(stream_, pipeline, outputs, capacity);
  }

  [[nodiscard]] std::size_t most_compacted() const override {
    return stream_.tuning().most_compacted;
  }

  std::optional<std::uint64_t> room_for_parts(std::uint64_t bytes) override {
    if (place_for(stream_, bytes, Claim::Table) == vulkan::Place::Device) {
      return std::nullopt;
    }
    return stream_.memory().use().free() / 4 * 3;
  }

  Column set_aside(const Column& column) override {
    return moved(stream_, column, vulkan::Place::Spill);
  }

  Column bring_back(const Column& column) override {
    return moved(stream_, column, vulkan::Place::Device);
  }

  std::unique_ptr<ReduceSink> open_reduce(const Pipeline& pipeline,
                                          std::span<const Accumulator> accumulators) override {
    return gpu::open_reduce(stream_, pipeline, accumulators);
  }

  std::unique_ptr<GroupSink> open_group(const Pipeline& pipeline,
                                        const GroupLayout& layout) override {
    return gpu::open_group(stream_, pipeline, layout);
  }

  [[nodiscard]] GroupAbilities group_abilities() const override {
    return gpu::group_abilities(stream_.device());
  }

  std::unique_ptr<IndexSink> open_index(const Pipeline& pipeline,
                                        std::span<const ValueId> entry,
                                        const IndexLayout& layout) override {
    return gpu::open_index(stream_, pipeline, entry, layout);
  }

  Column running_total(const Column& column, const Column& result) override {
    return gpu::running_total(stream_, column, result);
  }

  SortedColumns sort(const Column& keys,
                     const std::optional<Column>& payload,
                     bool descending) override {
    return radix_sort(stream_, keys, payload, descending);
  }

  void prepare_running_total(const Column& column, const Column& result) override {
    stream_.prepare_all([&] { running_total(shortened(column), shortened(result)); });
  }

  void prepare_sort(const Column& keys,
                    const std::optional<Column>& payload,
                    bool descending) override {
    stream_.prepare_all([&] {
      sort(shortened(keys), payload ? std::optional(shortened(*payload)) : std::nullopt,
           descending);
    });
  }

  [[nodiscard]] std::string sort_strategy(const Column& keys) const override {
    return gpu::sort_strategy(keys, stream_.tuning());
  }

  void before_compiling(std::function<void()> foresee) override {
    stream_.before_compiling(std::move(foresee));
  }

  double finish() override {
    stream_.wait();
    return stream_.recorder().take_seconds();
  }

 private:
  // It takes the same kernels, and less scratch.
  [[nodiscard]] Column shortened(Column column) const {
    column.rows = std::min(column.rows, stream_.tuning().many_rows);
    return column;
  }

  Runtime& runtime_;
  Stream stream_;
};

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const Settings& settings) : runtime_(settings) {
    const vulkan::PhysicalDevice& device = runtime_.device->physical();
    info_ = {.device = device.name,
             .driver = device.driver,
             .features = device.features.to_string(),
             .is_gpu = !device.is_software(),
             .memory_limit = runtime_.memory->use().limit,
             .spill_limit = runtime_.memory->use(vulkan::Place::Spill).limit};
  }

  [[nodiscard]] const BackendInfo& info() const override { return info_; }
  [[nodiscard]] const Tuning& tuning() const override { return runtime_.device->tuning(); }

  [[nodiscard]] BackendUsage usage() const override {
    const MemoryUse memory = runtime_.memory->use();
    return {.memory_in_use = memory.live,
            .memory_pooled = memory.pooled,
            .memory_spilled = runtime_.memory->use(vulkan::Place::Spill).live,
            .kernels_compiled = runtime_.kernels.compiled_count()};
  }

  std::unique_ptr<Session> begin(bool timed) override {
    return std::make_unique<GpuSession>(runtime_, timed);
  }

  void read(const Column& column, std::uint8_t* values, std::uint8_t* validity) override {
    if (column.stored_as<HostStorage>() != nullptr) {
      copy_rows(column, 0, column.rows, values, validity);
    } else {
      download(column, runtime_.transfer, values, validity);
    }
  }

 private:
  Runtime runtime_;
  BackendInfo info_;
};

}  // namespace

std::unique_ptr<Backend> open_backend(const Settings& settings) {
  return std::make_unique<GpuBackend>(settings);
}

std::vector<ListedDevice> list_devices(const Settings& settings) {
  const vulkan::Instance instance;
  const auto devices = vulkan::list_devices(instance, settings.features);
  const vulkan::PhysicalDevice* chosen =
      settings.wants_cpu() ? nullptr : vulkan::best_match(devices, settings.device);
  std::vector<ListedDevice> listed(devices.size());
  std::ranges::transform(devices, listed.begin(), [&](const vulkan::PhysicalDevice& device) {
    return ListedDevice{.name = device.name,
                        .kind = device.kind(),
                        .driver = device.driver,
                        .features = device.features.to_string(),
                        .missing = device.missing,
                        .memory_bytes = device.memory_bytes,
                        .is_chosen = &device == chosen};
  });
  return listed;
}

}  // namespace vc::gpu
