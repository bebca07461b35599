#include "opencl/npb/harness/host_array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/text/error.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench::npb {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = 2U << 20U;
constexpr std::size_t piece_bytes = 64U << 10U;

[[noreturn]] void refuse(double bytes) {
  throw InputError("too little memory: another {} is needed; choose a smaller problem", format_bytes(bytes));
}

template <typename Action>
void for_each_piece(std::size_t bytes, Action action) {
#pragma omp parallel for schedule(static) if (bytes > piece_bytes)
  for (std::size_t first = 0; first < bytes; first += piece_bytes) {
    action(first, std::min(piece_bytes, bytes - first));
  }
}

}  // namespace

void require_host_memory(double bytes) {
  const auto field = field_of(read_text("/proc/meminfo").value_or(""), "MemAvailable");
  if (bytes >= static_cast<double>(PTRDIFF_MAX) ||
      (field && bytes > 1024 * parse_number(split(*field, ' ').front()))) {
    refuse(bytes);
  }
}

void* allocate_on_host(std::size_t bytes) {
  const std::size_t alignment = bytes >= huge_page_bytes / 2 ? huge_page_bytes : page_bytes;
  const std::size_t whole_bytes = (std::max<std::size_t>(bytes, 1) + alignment - 1) / alignment * alignment;
  require_host_memory(static_cast<double>(whole_bytes));
  void* memory = std::aligned_alloc(alignment, whole_bytes);
  if (!memory) {
    refuse(static_cast<double>(bytes));
  }
  madvise(memory, whole_bytes, MADV_HUGEPAGE);
  zero_in_parallel(memory, bytes);
  return memory;
}

void zero_in_parallel(void* memory, std::size_t bytes) {
  for_each_piece(bytes, [=](std::size_t first, std::size_t count) {
    std::memset(static_cast<std::byte*>(memory) + first, 0, count);
  });
}

void copy_in_parallel(const void* from, void* to, std::size_t bytes) {
  for_each_piece(bytes, [=](std::size_t first, std::size_t count) {
    std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first, count);
  });
}

}  // namespace wattbench::npb
