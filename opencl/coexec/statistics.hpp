#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace wattbench::coexec {

/// A count for each device.
using ByDevice = std::vector<std::uint64_t>;

/// Summed over the launches of all kernels of one name.
struct KernelStatistics {
  std::uint64_t launches = 0;
  /// Those in which another device than the program's own did some groups.
  std::uint64_t shared_launches = 0;
  ByDevice groups;
  ByDevice bytes_sent;
  /// Taken back from a device that failed or was late.
  std::uint64_t groups_redone = 0;
  /// The groups that ended in each second after the layer was loaded.
  std::map<std::uint64_t, ByDevice> groups_by_second;
  /// Why a launch could not be split, or else why it was not worth it.
  std::string obstacle;
  std::string disincentive;

  void add(const KernelStatistics& other);
  /// Empty if nothing stood in the way and some launch was shared.
  [[nodiscard]] std::string unsplit_reason() const;
};

struct Statistics {
  std::map<std::string, KernelStatistics> kernels;
  /// Why devices did not help, each once.
  std::vector<std::string> notes;

  void add(const Statistics& other);
  void note(const std::string& text);
  [[nodiscard]] ByDevice groups(std::size_t devices) const;
};

std::string to_json(const Statistics& statistics);
Statistics statistics_from(const std::string& json);

}  // namespace wattbench::coexec
