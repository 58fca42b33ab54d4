#pragma once

#include <cstdint>
#include <memory>

#include "gpu/launch.h"
#include "gpu/runtime.h"

namespace vc::gpu {

// One query's sequence of commands. It waits only when it has to.
class Stream {
 public:
  Stream(Runtime& runtime, bool timed);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] const Tuning& tuning() const { return runtime_.device->tuning(); }
  [[nodiscard]] const vulkan::PhysicalDevice& device() const { return runtime_.device->physical(); }
  [[nodiscard]] const vulkan::MemoryPool& memory() const { return *runtime_.memory; }
  vulkan::Recorder& recorder() { return *recorder_; }

  // Probes the device on first use.
  ExactFloats exact_floats();

  void dispatch(const Launch& launch, std::uint64_t groups);
  // As a Sink's and a Session's.
  void prepare(const Launch& launch);
  // Prepares what `work` dispatches before it first waits, and runs none of that.
  void prepare_all(const std::function<void()>& work);
  void before_compiling(std::function<void()> foresee) { foresee_ = std::move(foresee); }
  [[nodiscard]] std::string source_of(const Launch& launch) const;

  // Call before recording work on `rows` rows. Keeps each submission far below the two seconds
  // after which some systems reset the GPU.
  void pace(std::uint64_t rows);
  // Call before an operation allocates. Waits if large earlier ones may be holding on to scratch.
  void reclaim();
  void wait();

 private:
  Runtime& runtime_;
  std::unique_ptr<vulkan::Recorder> recorder_;
  std::uint64_t pending_rows_ = 0;
  std::function<void()> foresee_;
  bool has_foreseen_ = false;
  bool only_prepares_ = false;
};

}  // namespace vc::gpu
