#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

namespace wattbench::coexec {

/// What the layer knows of the program's objects of one kind, for as long as the program holds each.
template <typename Handle, typename Record>
class Registry {
 public:
  /// Never destroyed, since a program may call OpenCL from its own destructors.
  static Registry& instance() {
    static auto* const registry = new Registry;
    return *registry;
  }

  /// With one reference, unless the handle has some already.
  void put(Handle handle, std::shared_ptr<Record> record) {
    const std::lock_guard lock(mutex_);
    entries_[handle].record.swap(record);
  }

  /// Null if it is unknown.
  std::shared_ptr<Record> find(Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second.record;
  }

  void retain(Handle handle) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      ++found->second.references;
    }
  }

  /// Returns the record if that was the last reference, so that it is destroyed outside the lock.
  std::shared_ptr<Record> release(Handle handle) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() || --found->second.references > 0
               ? nullptr
               : entries_.extract(found).mapped().record;
  }

  [[nodiscard]] std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return entries_.size();
  }

 private:
  struct Entry {
    std::shared_ptr<Record> record;
    std::size_t references = 1;
  };

  mutable std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace wattbench::coexec
