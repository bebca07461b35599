#include "opencl/sweep/runners/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <algorithm>

#include "opencl/npb/harness/thread_binding.hpp"

namespace wattbench::sweep {
namespace {

using ThreadSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

ThreadSet set_of(const std::vector<unsigned>& threads) {
  ThreadSet set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const unsigned thread : threads) {
    hwloc_bitmap_set(set.get(), thread);
  }
  return set;
}

ThreadSet first_domains(hwloc_topology_t topology, const CoreChoice& choice) {
  constexpr std::array<std::pair<hwloc_obj_type_t, const char*>, 4> kinds{{{HWLOC_OBJ_MACHINE, "machine"},
                                                                           {HWLOC_OBJ_NUMANODE, "NUMA node"},
                                                                           {HWLOC_OBJ_L3CACHE, "L3 cache"},
                                                                           {HWLOC_OBJ_L2CACHE, "L2 cache"}}};
  const auto [type, noun] = kinds.at(static_cast<std::size_t>(choice.unit));
  ThreadSet set = set_of({});
  std::size_t found = 0;
  for (hwloc_obj_t domain = hwloc_get_next_obj_by_type(topology, type, nullptr);
       domain != nullptr && found < choice.count; domain = domain->next_cousin) {
    // A second kind of memory for the same cores is also a NUMA node, and must not be counted again.
    found += hwloc_bitmap_isincluded(domain->cpuset, set.get()) == 0 ? 1 : 0;
    hwloc_bitmap_or(set.get(), set.get(), domain->cpuset);
  }
  if (found < choice.count) {
    throw InputError("cores={} needs {}, and hwloc finds {} that this process may use", choice.text(),
                     count_of(choice.count, noun), found);
  }
  return set;
}

}  // namespace

Topology::Topology() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  topology_.reset(topology, hwloc_topology_destroy);
  if (hwloc_topology_load(topology) != 0) {
    throw Failure("hwloc cannot read this machine's topology: {}", errno_text());
  }
  npb::undo_openmp_binding();
  const ThreadSet allowed = set_of({});
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) != 0 ||
      hwloc_topology_restrict(topology, allowed.get(), HWLOC_RESTRICT_FLAG_REMOVE_CPULESS) != 0) {
    throw Failure("hwloc cannot tell which cores this process may use: {}", errno_text());
  }
}

std::vector<unsigned> Topology::threads_for(const CoreChoice& choice) const {
  const bool is_count = choice.unit == CoreUnit::thread;
  const ThreadSet within = first_domains(topology_.get(), is_count ? CoreChoice{} : choice);
  std::vector<hwloc_obj_t> units;
  for (hwloc_obj_t unit = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PU, 0); unit != nullptr;
       unit = unit->next_cousin) {
    if (hwloc_bitmap_isset(within.get(), unit->os_index) != 0) {
      units.push_back(unit);
    }
  }
  if (is_count && choice.count > units.size()) {
    throw InputError("{} cores were asked for, and this process may use {}", choice.count, units.size());
  }
  std::ranges::stable_sort(units, {}, &hwloc_obj::sibling_rank);
  std::vector<unsigned> threads(is_count ? choice.count : units.size());
  std::ranges::generate(threads, [unit = units.begin()]() mutable { return (*unit++)->os_index; });
  return threads;
}

void Topology::pin_process(const std::vector<unsigned>& threads) const {
  if (hwloc_set_cpubind(topology_.get(), set_of(threads).get(), HWLOC_CPUBIND_PROCESS) != 0) {
    throw Failure("hwloc cannot pin the process to {}: {}", count_of(threads.size(), "core"), errno_text());
  }
}

void Topology::pin_team(const std::vector<unsigned>& threads) const {
  omp_set_dynamic(0);
  omp_set_num_threads(static_cast<int>(threads.size()));
  std::size_t pinned = 0;
#pragma omp parallel reduction(+ : pinned)
  {
    const ThreadSet own = set_of({threads[static_cast<std::size_t>(omp_get_thread_num())]});
    pinned += hwloc_set_cpubind(topology_.get(), own.get(), HWLOC_CPUBIND_THREAD) == 0 ? 1 : 0;
  }
  if (pinned != threads.size()) {
    throw Failure("only {} of {} OpenMP threads could be started and pinned; is OMP_THREAD_LIMIT set?",
                  pinned, threads.size());
  }
}

}  // namespace wattbench::sweep
