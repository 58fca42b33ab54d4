#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace vc {

// Runs one job at a time on several threads. Threads start when a job first needs them.
class ThreadPool {
 public:
  using Job = std::function<void(unsigned worker)>;

  // 0 means one thread a core.
  explicit ThreadPool(unsigned threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] unsigned size() const { return size_; }

  // Calls `job` once for each worker below `workers`, which is at most size(). The caller is worker
  // 0. Returns when all have ended, and rethrows the first exception.
  void run(unsigned workers, const Job& job);

 private:
  void serve(unsigned worker);
  void work(unsigned worker, std::unique_lock<std::mutex>& lock);

  const unsigned size_;
  std::mutex one_job_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable ended_;
  const Job* job_ = nullptr;
  std::uint64_t generation_ = 0;
  unsigned workers_ = 0;
  unsigned running_ = 0;
  bool stopping_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> threads_;
};

}  // namespace vc
