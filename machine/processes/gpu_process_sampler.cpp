#include "machine/processes/gpu_process_sampler.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/os/process_stat.hpp"
#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "machine/counters/counted_cards.hpp"

namespace wattbench {
namespace {

/// On an H200, the processes' shares summed to between 0.87 and 1.02 of the card's own.
constexpr double least_credited_share = 0.7;

/// The kernel gives the first pid namespace a fixed number.
bool is_in_first_pid_namespace() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/ns/pid", unknown) == "pid:[4026531836]";
}

/// The result is empty if this user may not list the process's open files.
std::optional<bool> holds_nvidia_device(int pid) {
  std::error_code denied;
  std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fd", pid), denied);
  if (denied) {
    return std::nullopt;
  }
  for (; entry != std::filesystem::directory_iterator(); entry.increment(denied)) {
    if (std::filesystem::read_symlink(entry->path(), denied).native().find("/dev/nvidia") !=
        std::string::npos) {
      return true;
    }
    if (denied == std::errc::permission_denied) {
      return std::nullopt;
    }
  }
  return false;
}

std::optional<NvmlDevice> open_counted_card(const std::string& number) {
  for (const CountedCard& card : counted_cards()) {
    if (card.number == number && card.driver == nvidia_driver) {
      try {
        return card.nvml_index ? NvmlDevice(*card.nvml_index) : NvmlDevice(card.pci_address);
      } catch (const InputError&) {
        return std::nullopt;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

GpuProcessSampler::GpuProcessSampler(std::string card) : card_(std::move(card)) {}

bool GpuProcessSampler::open() {
  if (!std::exchange(was_opened_, true)) {
    device_ = open_counted_card(card_);
  }
  return device_.has_value();
}

std::map<int, double> GpuProcessSampler::sample(double busy_share) {
  std::map<int, double> shares;
  if (busy_share <= 0 || !open()) {
    return shares;
  }
  double credited = 0;
  for (const nvml::ProcessUtilisation& process : device_->process_utilisation(latest_stamp_us_)) {
    latest_stamp_us_ = std::max<std::uint64_t>(latest_stamp_us_, process.timestamp_us);
    if (process.multiprocessor_percent <= 100) {
      shares[static_cast<int>(process.pid)] += process.multiprocessor_percent / 100.0;
      credited += process.multiprocessor_percent / 100.0;
    }
  }
  // The driver need not tell a container of the processes outside it.
  if (credited < least_credited_share * busy_share && !is_in_first_pid_namespace()) {
    shares[0] += busy_share - credited;
  }
  return shares;
}

std::map<int, double> GpuProcessSampler::cpu_threads_of_holders() {
  const std::map<int, Holder> earlier = std::exchange(holders_, {});
  const Instant now = BootClock::now();
  const double elapsed_s = to_seconds(now - std::exchange(holders_read_, now));
  std::map<int, double> threads;
  for (const int id : open() ? device_->compute_processes() : std::vector<int>{}) {
    const Holder before = earlier.contains(id) ? earlier.at(id) : Holder{.pid = process_of_gpu_id(id)};
    const auto cpu_time = before.pid ? own_cpu_time_of(*before.pid) : std::nullopt;
    holders_[id] = {before.pid, cpu_time};
    threads[id] = cpu_time && before.cpu_time ? to_seconds(*cpu_time - *before.cpu_time) / elapsed_s : 1;
  }
  return threads;
}

std::optional<int> process_of_gpu_id(int id) {
  // For a container, the driver translates the id of the thread that opened the card.
  const auto group = to_number(field_of(process_file(id, "status"), "Tgid").value_or(""));
  // /proc may hide the process, as it does from the service.
  const auto pid = static_cast<int>(group.value_or(is_in_first_pid_namespace() ? id : 0));
  // This process holds the device open only to ask about it.
  if (pid == 0 || pid == getpid() || !holds_nvidia_device(pid).value_or(is_in_first_pid_namespace())) {
    return std::nullopt;
  }
  return pid;
}

}  // namespace wattbench
