#include "core/thread_pool.h"

#include <algorithm>
#include <utility>

namespace vc {

ThreadPool::ThreadPool(unsigned threads)
    : size_(threads != 0 ? threads : std::max(1U, std::thread::hardware_concurrency())) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void ThreadPool::run(unsigned workers, const Job& job) {
  if (workers <= 1) {
    job(0);
    return;
  }
  const std::scoped_lock exclusive(one_job_);
  std::unique_lock lock(mutex_);
  while (threads_.size() + 1 < workers) {
    threads_.emplace_back(&ThreadPool::serve, this, static_cast<unsigned>(threads_.size() + 1));
  }
  job_ = &job;
  workers_ = running_ = workers;
  ++generation_;
  started_.notify_all();
  work(0, lock);
  ended_.wait(lock, [&] { return running_ == 0; });
  workers_ = 0;
  if (error_) {
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void ThreadPool::serve(unsigned worker) {
  std::unique_lock lock(mutex_);
  for (std::uint64_t served = 0;;) {
    started_.wait(lock, [&] { return stopping_ || (generation_ != served && worker < workers_); });
    if (stopping_) {
      return;
    }
    served = generation_;
    work(worker, lock);
  }
}

void ThreadPool::work(unsigned worker, std::unique_lock<std::mutex>& lock) {
  std::exception_ptr error;
  lock.unlock();
  try {
    (*job_)(worker);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (!error_) {
    error_ = error;
  }
  if (--running_ == 0) {
    ended_.notify_one();
  }
}

}  // namespace vc
