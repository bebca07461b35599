#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <type_traits>

namespace wattbench::npb {

/// Throws InputError unless this much memory is free. Linux would grant it anyway, and kill the process
/// later.
void require_host_memory(double bytes);

/// Returns zeroed memory, on huge pages if possible. All the threads zero it, so that each part lies in the
/// NUMA node of the thread that a static schedule gives it to. Throws InputError if too little is free.
void* allocate_on_host(std::size_t bytes);

/// A large array of plain values, aligned for the widest vectors.
template <typename Value>
  requires std::is_trivially_copyable_v<Value>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t size)
      : values_(static_cast<Value*>(allocate_on_host(size * sizeof(Value)))), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Value* data() const { return values_.get(); }
  [[nodiscard]] Value* begin() const { return data(); }
  [[nodiscard]] Value* end() const { return data() + size_; }
  Value& operator[](std::size_t index) const { return data()[index]; }

 private:
  struct Free {
    void operator()(Value* values) const { std::free(values); }
  };
  std::unique_ptr<Value, Free> values_;
  std::size_t size_ = 0;
};

void zero_in_parallel(void* memory, std::size_t bytes);
void copy_in_parallel(const void* from, void* to, std::size_t bytes);

template <typename Value>
void zero(HostArray<Value>& array) {
  zero_in_parallel(array.data(), array.size() * sizeof(Value));
}

template <typename Value>
void copy(const HostArray<Value>& from, HostArray<Value>& to) {
  copy_in_parallel(from.data(), to.data(), from.size() * sizeof(Value));
}

}  // namespace wattbench::npb
