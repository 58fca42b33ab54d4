#pragma once

#include <memory>

#include "core/buffer_pool.h"
#include "core/column.h"
#include "core/host_buffer.h"
#include "core/numeric.h"
#include "core/settings.h"
#include "core/thread_pool.h"

namespace vc::cpu {

// Rows [begin, end).
struct Rows {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] std::uint64_t pieces(std::uint64_t piece_rows) const {
    return ceil_div(size(), piece_rows);
  }
  [[nodiscard]] Rows piece(std::uint64_t index, std::uint64_t piece_rows) const {
    return {.begin = std::min(end, begin + (index * piece_rows)),
            .end = std::min(end, begin + ((index + 1) * piece_rows))};
  }
};

// What all the queries of a context share.
class Runtime {
 public:
  explicit Runtime(const Settings& settings);

  HostBuffer allocate(std::uint64_t bytes) {
    return std::static_pointer_cast<std::uint8_t>(memory->allocate(bytes));
  }

  // For one thread's tiles. It does not count towards the memory limit.
  HostBuffer allocate_scratch(std::uint64_t bytes) {
    return std::static_pointer_cast<std::uint8_t>(scratch_->allocate(bytes));
  }

  // Calls `visit` with each task's share of the rows, on the pool's threads.
  template <typename Visit>
  void for_each_task(const Rows& rows, const Visit& visit) {
    threads.for_each(rows.pieces(tuning.task_rows),
                     [&](std::uint64_t task) { visit(rows.piece(task, tuning.task_rows)); });
  }

  Tuning tuning;
  ThreadPool threads;
  std::shared_ptr<BufferPool> memory;

 private:
  std::shared_ptr<BufferPool> scratch_;
};

}  // namespace vc::cpu
