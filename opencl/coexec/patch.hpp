#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wattbench::coexec {

using Bytes = std::span<const std::byte>;

/// The changes that one device made to its copy of a buffer. They are found by comparing the copy with the
/// original, so the kernel's access pattern need not be known.
class Patch {
 public:
  Patch(Bytes original, Bytes changed);

  [[nodiscard]] bool is_empty() const { return pages_.empty(); }
  /// These give the range of the buffer that holds all the changes.
  [[nodiscard]] std::size_t first_byte() const { return pages_.front().first_byte; }
  [[nodiscard]] std::size_t end_byte() const { return pages_.back().first_byte + pages_.back().bytes.size(); }

  /// Writes each changed element to `target`, which begins at `first_byte` of the buffer. An element has 1,
  /// 2, 4 or 8 bytes, and must be no wider than the kernel's narrowest store.
  void apply(Bytes original, std::size_t element_bytes, std::span<std::byte> target,
             std::size_t first_byte) const;

  /// Whether another device changed an element that this patch changes too. `others` holds that device's
  /// bytes from `first_byte` on. Here an element must be no narrower than the kernel's widest store.
  [[nodiscard]] bool collides(Bytes original, std::size_t element_bytes, Bytes others,
                              std::size_t first_byte) const;
  [[nodiscard]] bool collides(Bytes original, std::size_t element_bytes, const Patch& other) const;

 private:
  struct Page {
    std::size_t first_byte = 0;
    std::vector<std::byte> bytes;
  };

  std::vector<Page> pages_;
};

}  // namespace wattbench::coexec
