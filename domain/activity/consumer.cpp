#include "domain/activity/consumer.hpp"

#include <algorithm>
#include <vector>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

using CgroupFolders = std::vector<std::string>;

/// The outermost unit counts, because what lies below it is that unit's own business. The exception is a
/// user's service manager, which holds all the programs of a desktop.
std::string unit_in(const CgroupFolders& folders) {
  std::string manager;
  for (const std::string& folder : folders) {
    if (manager.empty() && folder.starts_with("user@") && folder.ends_with(".service")) {
      manager = folder + "/";
    } else if (std::ranges::any_of(std::array{".service", ".scope", ".socket", ".mount", ".swap"},
                                   [&](const char* type) { return folder.ends_with(type); })) {
      return manager + folder;
    }
  }
  return "";
}

/// Returns the runtime that is named by the text before a container's id, or by the parent folder.
std::string_view runtime_named(std::string_view prefix, std::string_view parent) {
  if (prefix == "docker-" || parent == "docker") {
    return "docker";
  }
  return prefix == "libpod-" ? "podman" : "containerd";
}

/// Every runtime names a container's cgroup after its id. Depending on the cgroup driver, the name is ID,
/// RUNTIME-ID.scope or SLICE:RUNTIME:ID.
std::string container_in(const CgroupFolders& folders) {
  constexpr std::size_t id_digits = 64;
  constexpr std::size_t short_id_digits = 12;
  bool is_in_pod = false;
  std::string_view parent;
  for (std::string_view folder : folders) {
    is_in_pod = is_in_pod || folder.find("kubepods") != std::string_view::npos;
    folder.remove_suffix(folder.ends_with(".scope") ? std::string_view(".scope").size() : 0);
    const std::size_t id_start = folder.find_last_not_of("0123456789abcdef") + 1;
    const std::string_view prefix = folder.substr(0, id_start);
    // The monitor that Podman and CRI-O run beside a container has the same id.
    if (folder.size() - id_start == id_digits && !prefix.ends_with("conmon-")) {
      return fmt::format("{}:{}", is_in_pod ? "kubernetes" : runtime_named(prefix, parent),
                         folder.substr(id_start, short_id_digits));
    }
    parent = folder;
  }
  return "";
}

/// Slurm uses slurm/uid_N/job_N in version 1, and slurmstepd.scope/job_N in version 2.
std::string job_in(const CgroupFolders& folders) {
  constexpr std::string_view prefix = "job_";
  bool is_below_slurm = false;
  for (const std::string& folder : folders) {
    if (is_below_slurm && folder.starts_with(prefix)) {
      return folder.substr(prefix.size());
    }
    is_below_slurm = is_below_slurm || folder.starts_with("slurm") || folder.ends_with("_slurmstepd.scope");
  }
  return "";
}

}  // namespace

Grouping parse_grouping(std::string_view text) {
  const auto names = names_of(Grouping{});
  const auto index = std::ranges::find(names, to_lower(trim(text))) - names.begin();
  if (index == std::ssize(names)) {
    throw InputError("write process, unit, container or job");
  }
  return static_cast<Grouping>(index);
}

std::string group_of_cgroup(std::string_view path, Grouping grouping) {
  const CgroupFolders folders = split(path, '/');
  switch (grouping) {
    case Grouping::unit:
      return unit_in(folders);
    case Grouping::container:
      return container_in(folders);
    case Grouping::job:
      return job_in(folders);
    case Grouping::process:
      break;
  }
  return "";
}

}  // namespace wattbench
