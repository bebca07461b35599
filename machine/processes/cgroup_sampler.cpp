#include "machine/processes/cgroup_sampler.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>

#include "base/os/sysfs.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

/// Users can make cgroups of their own, so the search for groups goes no deeper than this.
constexpr std::ptrdiff_t deepest_cgroup = 12;

/// Returns the number that follows a word such as "rbytes=" or "Read ", or zero.
double number_after(const std::string& text, std::string_view word) {
  const std::size_t found = text.find(word);
  if (found == std::string::npos) {
    return 0;
  }
  const std::size_t start = found + word.size();
  return to_number(text.substr(start, text.find_first_of(" \n", start) - start)).value_or(0);
}

/// Whether a process is in the cgroup at `folder`, or in one below it.
bool holds_process(const std::filesystem::path& folder, const std::string& pid, std::ptrdiff_t depth) {
  if (std::ranges::count(split(read_text(folder / "cgroup.procs").value_or(""), '\n'), pid) > 0) {
    return true;
  }
  return depth < deepest_cgroup && std::ranges::any_of(
                                       entries_of(folder),
                                       [&](const std::filesystem::path& entry) {
                                         std::error_code vanished;
                                         return std::filesystem::is_directory(entry, vanished) &&
                                                holds_process(entry, pid, depth + 1);
                                       });
}

}  // namespace

CgroupSampler::CgroupSampler(std::filesystem::path sysfs, Grouping grouping)
    : sysfs_(std::move(sysfs)),
      grouping_(grouping),
      is_version_2_(access((sysfs_ / "fs/cgroup/cgroup.controllers").c_str(), F_OK) == 0),
      cpu_root_(sysfs_ / (is_version_2_ ? "fs/cgroup" : "fs/cgroup/cpuacct")),
      sampled_(BootClock::now()) {
  collect("", cgroups_);
}

std::vector<Consumer> CgroupSampler::sample() {
  const Instant now = BootClock::now();
  const double elapsed_s = to_seconds(now - std::exchange(sampled_, now));
  const Cgroups earlier = std::exchange(cgroups_, {});
  collect("", cgroups_);
  std::vector<Consumer> consumers;
  for (const auto& [path, cgroup] : cgroups_) {
    const Totals& to = cgroup.totals;
    // A CPU time that has fallen belongs to a new cgroup of the same name, as after a unit's restart.
    const auto before = earlier.find(path);
    const Totals from =
        before == earlier.end() || before->second.totals.cpu_s > to.cpu_s ? Totals{} : before->second.totals;
    consumers.push_back(
        {.name = cgroup.group,
         .group = cgroup.group,
         .usage = {.busy_threads = (to.cpu_s - from.cpu_s) / elapsed_s,
                   .read_bytes_per_s = std::max(0.0, to.read_bytes - from.read_bytes) / elapsed_s,
                   .written_bytes_per_s = std::max(0.0, to.written_bytes - from.written_bytes) / elapsed_s}});
  }
  return consumers;
}

std::optional<Consumer> CgroupSampler::find(int pid) const {
  // A busy cgroup is the likeliest to hold the process.
  std::vector<const Cgroups::value_type*> likeliest_first;
  likeliest_first.reserve(cgroups_.size());
  for (const auto& entry : cgroups_) {
    likeliest_first.push_back(&entry);
  }
  std::ranges::sort(likeliest_first, std::greater(),
                    [](const auto* entry) { return entry->second.totals.cpu_s; });
  for (const auto* entry : likeliest_first) {
    if (holds_process(cpu_root_.string() + entry->first, std::to_string(pid), 0)) {
      return Consumer{.name = entry->second.group, .group = entry->second.group};
    }
  }
  return std::nullopt;
}

void CgroupSampler::collect(const std::string& path, Cgroups& cgroups) {
  if (std::string group = group_of_cgroup(path, grouping_); !group.empty()) {
    cgroups[path] = {std::move(group), totals_of(path)};
    return;
  }
  std::error_code vanished;
  for (std::filesystem::directory_iterator entry(cpu_root_.string() + path, vanished);
       entry != std::filesystem::directory_iterator(); entry.increment(vanished)) {
    if (entry->is_directory(vanished) && std::ranges::count(path, '/') < deepest_cgroup) {
      collect(path + "/" + entry->path().filename().string(), cgroups);
    }
  }
}

CgroupSampler::Totals CgroupSampler::totals_of(const std::string& path) {
  const std::string folder = cpu_root_.string() + path;
  Totals totals{.cpu_s = is_version_2_
                             ? 1e-6 * number_after(attribute_text(folder + "/cpu.stat"), "usage_usec ")
                             : 1e-9 * attribute_number(folder + "/cpuacct.usage").value_or(0)};
  const std::string traffic =
      attribute_text(is_version_2_ ? folder + "/io.stat"
                                   : (sysfs_ / "fs/cgroup/blkio").string() + path +
                                         "/blkio.throttle.io_service_bytes_recursive");
  // The lines are "8:0 rbytes=512 wbytes=0 ..." in version 2, and "8:0 Read 512" in version 1.
  for (const std::string& line : split(traffic, '\n')) {
    if (is_physical_disk(line.substr(0, line.find(' ')))) {
      totals.read_bytes += number_after(line, is_version_2_ ? " rbytes=" : " Read ");
      totals.written_bytes += number_after(line, is_version_2_ ? " wbytes=" : " Write ");
    }
  }
  return totals;
}

/// Traffic through LVM or RAID is counted again for each layer, and those layers are virtual devices.
bool CgroupSampler::is_physical_disk(const std::string& device_number) {
  const auto [entry, is_new] = is_physical_.try_emplace(device_number);
  if (is_new) {
    std::error_code unknown;
    const std::string device = std::filesystem::read_symlink(sysfs_ / "dev/block" / device_number, unknown);
    // An NVMe drive that supports several paths is listed as virtual too, but not as a virtual block device.
    entry->second = device.find("/virtual/block/") == std::string::npos;
  }
  return entry->second;
}

}  // namespace wattbench
