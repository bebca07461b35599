#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace wattbench::coexec {

using Bytes = std::span<const std::byte>;

/// What one device wrote to its copy of a buffer, found by comparing that with the bytes it was given. No
/// knowledge of the kernel's access pattern is needed.
class Patch {
 public:
  Patch(Bytes original, Bytes changed);

  [[nodiscard]] bool is_empty() const { return pages_.empty(); }
  /// The part of the buffer that holds all the changes.
  [[nodiscard]] std::size_t first_byte() const;
  [[nodiscard]] std::size_t end_byte() const;

  /// Stores each changed element whole, and no other. `target` begins at that byte of the buffer. An element
  /// has 1, 2, 4 or 8 bytes, and must be no wider than the kernel's narrowest store.
  void apply(Bytes original, std::size_t element_bytes, std::span<std::byte> target,
             std::size_t first_byte) const;

  /// Whether `others`, another device's bytes from that byte of the buffer on, changed an element that this
  /// patch changes too. Here an element must be no narrower than the kernel's widest store.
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
