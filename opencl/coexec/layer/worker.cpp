#include "opencl/coexec/layer/worker.hpp"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

namespace wattbench::coexec {
namespace {

/// The program's signals are for its own threads. Faults stay unblocked, since the driver may handle them.
template <typename Body>
void start_without_signals(Body body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int signal : {SIGFPE, SIGSEGV, SIGBUS, SIGILL}) {
    sigdelset(&blocked, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  std::thread(std::move(body)).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

struct Worker::Jobs {
  void serve() {
    std::unique_lock lock(mutex);
    while (changed.wait(lock, [this] { return !waiting.empty() || is_orphaned; }), !waiting.empty()) {
      std::function<void()> job = std::move(waiting.front());
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      waiting.pop_front();
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  /// The first job stays in the queue until it is done.
  std::deque<std::function<void()>> waiting;
  bool has_thread = false;
  bool is_orphaned = false;
};

Worker::Worker() : jobs_(std::make_shared<Jobs>()) {}

Worker::~Worker() {
  const std::lock_guard lock(jobs_->mutex);
  jobs_->is_orphaned = true;
  jobs_->changed.notify_all();
}

void Worker::post(std::function<void()> job) {
  const std::lock_guard lock(jobs_->mutex);
  if (!jobs_->has_thread) {
    start_without_signals([jobs = jobs_] { jobs->serve(); });
    jobs_->has_thread = true;
  }
  jobs_->waiting.push_back(std::move(job));
  jobs_->changed.notify_all();
}

void Worker::await_backlog(std::size_t jobs, std::optional<std::chrono::milliseconds> timeout) const {
  std::unique_lock lock(jobs_->mutex);
  const auto is_short = [&] { return jobs_->waiting.size() <= jobs; };
  if (timeout) {
    jobs_->changed.wait_for(lock, *timeout, is_short);
  } else {
    jobs_->changed.wait(lock, is_short);
  }
}

}  // namespace wattbench::coexec
