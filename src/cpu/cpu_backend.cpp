#include "cpu/cpu_backend.h"

#include <chrono>
#include <utility>

#include "cpu/collect.h"
#include "cpu/group.h"
#include "cpu/index.h"
#include "cpu/kernels/target.h"
#include "cpu/reduce.h"
#include "cpu/resident.h"
#include "cpu/running_total.h"
#include "cpu/sort.h"

namespace vc::cpu {
namespace {

// Every call has ended when it returns, so a session holds only its clock.
class CpuSession final : public Session {
 public:
  CpuSession(Runtime& runtime, bool timed) : runtime_(runtime), timed_(timed) {}

  Column make_resident(const Column& column) override {
    return cpu::make_resident(runtime_, column);
  }

  std::unique_ptr<CollectSink> open_collect(const Pipeline& pipeline,
                                            std::span<const ValueId> outputs,
                                            std::uint64_t capacity) override {
    return cpu::open_collect(runtime_, pipeline, outputs, capacity);
  }

  std::unique_ptr<ReduceSink> open_reduce(const Pipeline& pipeline,
                                          std::span<const Accumulator> accumulators) override {
    return cpu::open_reduce(runtime_, pipeline, accumulators);
  }

  std::unique_ptr<GroupSink> open_group(const Pipeline& pipeline,
                                        const GroupLayout& layout) override {
    return cpu::open_group(runtime_, pipeline, layout);
  }

  [[nodiscard]] GroupAbilities group_abilities() const override {
    return cpu::group_abilities(runtime_);
  }

  std::unique_ptr<IndexSink> open_index(const Pipeline& pipeline,
                                        std::span<const ValueId> entry,
                                        const IndexLayout& layout) override {
    return cpu::open_index(runtime_, pipeline, entry, layout);
  }

  Column running_total(const Column& column, const Column& result) override {
    return cpu::running_total(runtime_, column, result);
  }

  SortedColumns sort(const Column& keys,
                     const std::optional<Column>& payload,
                     bool descending) override {
    return sample_sort(runtime_, keys, payload, descending);
  }

  [[nodiscard]] std::string sort_strategy(const Column& keys) const override {
    return cpu::sort_strategy(keys, runtime_.tuning);
  }

  double finish() override {
    const auto now = std::chrono::steady_clock::now();
    return timed_ ? std::chrono::duration<double>(now - std::exchange(since_, now)).count() : 0;
  }

 private:
  Runtime& runtime_;
  bool timed_;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Settings& settings, std::string why_no_gpu)
      : runtime_(settings),
        info_{.device = "CPU",
              .driver = fmt::format("{} on {} thread{}",
                                    current_target(),
                                    runtime_.threads.size(),
                                    runtime_.threads.size() == 1 ? "" : "s"),
              .features = "",
              .why_no_gpu = std::move(why_no_gpu),
              .memory_limit = runtime_.memory->use().limit} {}

  [[nodiscard]] const BackendInfo& info() const override { return info_; }
  [[nodiscard]] const Tuning& tuning() const override { return runtime_.tuning; }

  [[nodiscard]] BackendUsage usage() const override {
    const MemoryUse memory = runtime_.memory->use();
    return {.memory_in_use = memory.live, .memory_pooled = memory.pooled};
  }

  std::unique_ptr<Session> begin(bool timed) override {
    return std::make_unique<CpuSession>(runtime_, timed);
  }

  void read(const Column& column, std::uint8_t* values, std::uint8_t* validity) override {
    read_column(runtime_, column, values, validity);
  }

 private:
  Runtime runtime_;
  BackendInfo info_;
};

}  // namespace

std::unique_ptr<Backend> open_backend(const Settings& settings, std::string why_no_gpu) {
  return std::make_unique<CpuBackend>(settings, std::move(why_no_gpu));
}

}  // namespace vc::cpu
