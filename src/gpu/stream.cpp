#include "gpu/stream.h"

#include <vector>

#include "core/at_exit.h"

namespace vc::gpu {
namespace {

constexpr std::uint64_t kMostBatchesInSubmission = 4;
// Beside work on this many rows, one more wait costs a few percent.
constexpr std::uint64_t kRowsWorthAWait = std::uint64_t{1} << 25;

struct WouldWait : std::exception {};

}  // namespace

Stream::Stream(Runtime& runtime, bool timed) : runtime_(runtime) {
  const std::scoped_lock lock(runtime_.recorders_mutex);
  if (runtime_.idle_recorders.empty()) {
    // Room for its return, which must not fail.
    runtime_.idle_recorders.reserve(runtime_.idle_recorders.capacity() + 1);
    recorder_ = std::make_unique<vulkan::Recorder>(
        runtime_.device, runtime_.device->compute_queue(), runtime_.memory);
  } else {
    recorder_ = std::move(runtime_.idle_recorders.back());
    runtime_.idle_recorders.pop_back();
  }
  recorder_->set_timed(timed);
  recorder_->take_seconds();
}

Stream::~Stream() {
  recorder_->abandon();
  // The program may exit next, and no thread must be in the driver then.
  if (has_foreseen_) {
    runtime_.kernels.settle();
  }
  const std::scoped_lock lock(runtime_.recorders_mutex);
  runtime_.idle_recorders.push_back(std::move(recorder_));
}

ExactFloats Stream::exact_floats() {
  const std::scoped_lock lock(runtime_.floats_mutex);
  if (!runtime_.exact_floats) {
    Stream untimed(runtime_, false);
    runtime_.exact_floats = probe_floats(untimed);
  }
  return *runtime_.exact_floats;
}

void Stream::dispatch(const Launch& launch, std::uint64_t groups) {
  if (only_prepares_) {
    return prepare(launch);
  }
  const vulkan::KernelPtr kernel = runtime_.kernels.get(
      launch.key(tuning()), [&] { return source_of(launch); },
      [&] {
        if (foresee_) {
          has_foreseen_ = true;
          foresee_();
        }
      });
  const std::span<const std::uint64_t> words = launch.words();
  const std::size_t pushed = launch.pushed_words(tuning());
  if (pushed == words.size()) {
    recorder_->dispatch(kernel, groups, words, launch.accesses());
    return;
  }
  std::vector<vulkan::Access> accesses = launch.accesses();
  accesses.push_back({.array = recorder_->allocate_filled(words.subspan(pushed))});
  std::vector<std::uint64_t> push(words.begin(),
                                  words.begin() + static_cast<std::ptrdiff_t>(pushed));
  push.push_back(accesses.back().array->handle());
  recorder_->dispatch(kernel, groups, push, accesses);
}

void Stream::prepare(const Launch& launch) {
  runtime_.kernels.prepare(launch.key(tuning()), [&] { return source_of(launch); });
}

void Stream::prepare_all(const std::function<void()>& work) {
  only_prepares_ = true;
  const AtExit restore([this] { only_prepares_ = false; });
  try {
    work();
  } catch (const WouldWait&) {
    return;
  }
}

std::string Stream::source_of(const Launch& launch) const {
  return launch.source(device(), tuning());
}

void Stream::pace(std::uint64_t rows) {
  if ((pending_rows_ + rows) / kMostBatchesInSubmission > tuning().batch_rows) {
    wait();
  }
  pending_rows_ += rows;
}

void Stream::reclaim() {
  if (pending_rows_ >= kRowsWorthAWait) {
    wait();
  }
}

void Stream::wait() {
  if (only_prepares_) {
    throw WouldWait();
  }
  recorder_->wait();
  pending_rows_ = 0;
}

}  // namespace vc::gpu
