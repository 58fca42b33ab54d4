#include "core/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <exception>

namespace vc {
namespace {

// Waking a thread takes about this long, and a query's next step often starts sooner.
constexpr auto kPatience = std::chrono::microseconds(100);

template <typename Condition>
void wait_until(const Condition& holds,
                std::condition_variable& signal,
                std::unique_lock<std::mutex>& lock) {
  while (!holds()) {
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    bool is_patient = true;
    while (is_patient && !(holds() && lock.try_lock())) {
      std::this_thread::yield();
      is_patient = std::chrono::steady_clock::now() < deadline;
    }
    if (!is_patient) {
      lock.lock();
      signal.wait(lock, holds);
    }
  }
}

}  // namespace

struct ThreadPool::Job {
  const Work& work;
  Tasks tasks;
  unsigned seats;
  unsigned joined = 0;
  std::atomic<unsigned> working = 0;
  std::exception_ptr error{};
};

ThreadPool::ThreadPool(unsigned threads, unsigned most)
    : size_(std::clamp(threads != 0 ? threads : std::thread::hardware_concurrency(), 1U, most)) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    has_news_ = stopping_ = true;
  }
  opened_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void ThreadPool::run(std::uint64_t tasks, const Work& work) {
  Job job{.work = work,
          .tasks = Tasks(tasks),
          .seats = static_cast<unsigned>(std::min<std::uint64_t>(tasks, size_))};
  if (job.seats <= 1) {
    work(job.tasks, 0);
    return;
  }
  std::unique_lock lock(mutex_);
  while (threads_.size() + 1 < job.seats) {
    threads_.emplace_back(&ThreadPool::serve, this);
  }
  open_.push_back(&job);
  has_news_ = true;
  join(job, lock);
  close(job);
  wait_until([&] { return job.working == 0; }, left_, lock);
  if (job.error) {
    std::rethrow_exception(job.error);
  }
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wait_until([&] { return has_news_.load(); }, opened_, lock);
    if (stopping_) {
      return;
    }
    Job& job = *open_.front();
    join(job, lock);
    // Its tasks are all taken.
    close(job);
    if (job.working == 0) {
      left_.notify_all();
    }
  }
}

void ThreadPool::join(Job& job, std::unique_lock<std::mutex>& lock) {
  const unsigned worker = job.joined++;
  ++job.working;
  if (job.joined == job.seats) {
    close(job);
  }
  lock.unlock();
  if (worker == 0 && job.seats == size_) {
    opened_.notify_all();
  } else if (worker == 0) {
    for (unsigned seat = 1; seat < job.seats; ++seat) {
      opened_.notify_one();
    }
  }
  std::exception_ptr error;
  try {
    job.work(job.tasks, worker);
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  if (!job.error) {
    job.error = std::move(error);
  }
  --job.working;
}

void ThreadPool::close(const Job& job) {
  std::erase(open_, &job);
  has_news_ = stopping_ || !open_.empty();
}

}  // namespace vc
