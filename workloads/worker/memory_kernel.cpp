#include <hwloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "base/text/error.hpp"
#include "workloads/worker/kernel.hpp"

namespace wattbench {
namespace {

constexpr std::size_t unit_words = 8192;
constexpr std::size_t unit_bytes = unit_words * sizeof(std::uint64_t);
/// Adding this flips about half the bits of a word.
constexpr std::uint64_t scramble = 0x9E3779B97F4A7C15;

std::size_t last_level_cache_bytes() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_load(topology);
  std::size_t largest_level_bytes = 0;
  for (const hwloc_obj_type_t level : {HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    std::size_t bytes = 0;
    for (hwloc_obj_t cache = nullptr;
         (cache = hwloc_get_next_obj_by_type(topology, level, cache)) != nullptr;) {
      bytes += static_cast<std::size_t>(cache->attr->cache.size);
    }
    largest_level_bytes = std::max(largest_level_bytes, bytes);
  }
  hwloc_topology_destroy(topology);
  return largest_level_bytes;
}

class MemoryKernel final : public Kernel {
 public:
  explicit MemoryKernel(std::size_t bytes) {
    bytes = std::max<std::size_t>(1, bytes / unit_bytes) * unit_bytes;
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      throw Failure("cannot allocate {} bytes: {}", bytes, errno_text());
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    words_ = {static_cast<std::uint64_t*>(memory), bytes / sizeof(std::uint64_t)};
    std::ranges::generate(words_, [word = std::uint64_t{}]() mutable { return word += scramble; });
  }
  MemoryKernel(const MemoryKernel&) = delete;
  MemoryKernel& operator=(const MemoryKernel&) = delete;
  ~MemoryKernel() override { munmap(words_.data(), words_.size_bytes()); }

  [[nodiscard]] double work_per_unit() const override { return 2.0 * unit_bytes; }
  [[nodiscard]] std::uint64_t batch_units() const override { return 32; }

  void run(std::uint64_t units) override {
    for (; units > 0; --units) {
      for (std::uint64_t& word : words_.subspan(next_word_).first<unit_words>()) {
        word += scramble;
      }
      next_word_ = (next_word_ + unit_words) % words_.size();
    }
  }

 private:
  std::span<std::uint64_t> words_;
  std::size_t next_word_ = 0;
};

}  // namespace

std::size_t working_set_bytes() {
  constexpr std::uint64_t least_bytes = 256U << 20U;
  const auto memory_bytes =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(
      std::min(std::max<std::uint64_t>(least_bytes, 8 * last_level_cache_bytes()), memory_bytes / 4));
}

std::unique_ptr<Kernel> make_memory_kernel(std::size_t bytes) {
  return std::make_unique<MemoryKernel>(bytes);
}

}  // namespace wattbench
