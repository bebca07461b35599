// Paces the writes of iperf3 by sleeping. Versions 3.16 and 3.17 busy-wait when they hold a rate themselves.
//
// The kernel's pacing (--fq-rate) is no substitute. It does not catch up after a delay, so the load would do
// less work beside other loads than alone.
#include "workloads/loads/preload/iperf_writes.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

namespace {

/// Zero in a program whose writes are not to be paced.
double allowed_bytes_per_s() {
  const char* text = secure_getenv(wattbench::write_rate_variable);
  return text == nullptr ? 0 : std::strtod(text, nullptr);
}

ssize_t write_now(int file, const void* data, std::size_t bytes) {
  const iovec block{const_cast<void*>(data), bytes};
  return writev(file, &block, 1);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library uses reserved names
extern "C" ssize_t write(int file, const void* data, std::size_t bytes) {
  static const double bytes_per_s = allowed_bytes_per_s();
  if (bytes_per_s <= 0 || bytes < wattbench::least_paced_write_bytes) {
    return write_now(file, data, bytes);
  }
  // Each deadline counts from the thread's first write, so a sender that was held up catches up.
  thread_local const auto start = std::chrono::steady_clock::now();
  thread_local double sent_bytes = 0;
  const std::chrono::duration<double> due(sent_bytes / bytes_per_s);
  std::this_thread::sleep_until(start + std::chrono::ceil<std::chrono::microseconds>(due));
  const ssize_t written = write_now(file, data, bytes);
  sent_bytes += written > 0 ? static_cast<double>(written) : 0;
  return written;
}
