#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace vc {

// Hands out the numbers below a count, in order and each once, to any threads.
class Tasks {
 public:
  explicit Tasks(std::uint64_t count) : count_(count) {}

  std::optional<std::uint64_t> next() {
    const std::uint64_t task = next_.fetch_add(1, std::memory_order_relaxed);
    return task < count_ ? std::optional(task) : std::nullopt;
  }

 private:
  std::uint64_t count_;
  std::atomic<std::uint64_t> next_ = 0;
};

// Threads that help their callers with jobs. They start when a job first needs them.
class ThreadPool {
 public:
  // Takes tasks until there are none. Each thread that joins the job has its own `worker` number.
  using Work = std::function<void(Tasks& tasks, unsigned worker)>;

  // The caller counts as one of the threads. 0 means one a core.
  explicit ThreadPool(unsigned threads, unsigned most = ~0U);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] unsigned size() const { return size_; }

  // Returns when all tasks have ended, and rethrows the first exception. The caller is worker 0,
  // and does not wait for a thread that has not joined yet. Several threads may call at once.
  void run(std::uint64_t tasks, const Work& work);

  // For tasks that share nothing.
  template <typename Task>
  void for_each(std::uint64_t count, const Task& task) {
    run(count, [&](Tasks& tasks, unsigned) {
      while (const std::optional<std::uint64_t> index = tasks.next()) {
        task(*index);
      }
    });
  }

  // Calls `task(begin, end)` for each kRangeSize of the numbers below `count`.
  static constexpr std::uint64_t kRangeSize = 1 << 16;
  template <typename Task>
  void for_each_range(std::uint64_t count, const Task& task) {
    for_each((count + kRangeSize - 1) / kRangeSize, [&](std::uint64_t index) {
      task(index * kRangeSize, std::min(count, (index + 1) * kRangeSize));
    });
  }

 private:
  struct Job;

  void serve();
  // Takes the job's next seat, and works with the lock released.
  void join(Job& job, std::unique_lock<std::mutex>& lock);
  void close(const Job& job);

  const unsigned size_;
  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Job*> open_;              // The jobs that have a free seat.
  std::atomic<bool> has_news_ = false;  // Whether there is such a job, or the pool is stopping.
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace vc
