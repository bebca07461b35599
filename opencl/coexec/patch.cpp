#include "opencl/coexec/patch.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace wattbench::coexec {
namespace {

constexpr std::size_t page_bytes = 4096;

/// Compares bits, because comparing values would miss -0 and would treat every NaN as changed.
template <std::size_t ElementBytes>
void store_changes(const std::byte* original, Bytes changed, std::byte* target) {
  for (std::size_t at = 0; at < changed.size(); at += ElementBytes) {
    if (std::memcmp(original + at, &changed[at], ElementBytes) != 0) {
      std::memcpy(target + at, &changed[at], ElementBytes);
    }
  }
}

/// All three arguments begin at the same byte of the buffer.
bool change_same_element(const std::byte* original, Bytes one, const std::byte* other,
                         std::size_t element_bytes) {
  if (std::memcmp(original, other, one.size()) == 0) {
    return false;
  }
  for (std::size_t at = 0; at < one.size(); at += element_bytes) {
    const std::size_t bytes = std::min(element_bytes, one.size() - at);
    if (std::memcmp(original + at, &one[at], bytes) != 0 &&
        std::memcmp(original + at, other + at, bytes) != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

Patch::Patch(Bytes original, Bytes changed) {
  for (std::size_t first = 0; first < changed.size(); first += page_bytes) {
    const Bytes page = changed.subspan(first, std::min(page_bytes, changed.size() - first));
    if (std::memcmp(page.data(), &original[first], page.size()) != 0) {
      pages_.push_back({first, {page.begin(), page.end()}});
    }
  }
}

void Patch::apply(Bytes original, std::size_t element_bytes, std::span<std::byte> target,
                  std::size_t first_byte) const {
  const std::map<std::size_t, decltype(&store_changes<1>)> by_width{
      {1, store_changes<1>}, {2, store_changes<2>}, {4, store_changes<4>}, {8, store_changes<8>}};
  for (const Page& page : pages_) {
    // A buffer may end in an incomplete element, which the kernel cannot have written.
    const Bytes elements = Bytes(page.bytes).first(page.bytes.size() / element_bytes * element_bytes);
    by_width.at(element_bytes)(&original[page.first_byte], elements, &target[page.first_byte - first_byte]);
  }
}

bool Patch::collides(Bytes original, std::size_t element_bytes, Bytes others, std::size_t first_byte) const {
  return std::ranges::any_of(pages_, [&](const Page& page) {
    return change_same_element(&original[page.first_byte], page.bytes, &others[page.first_byte - first_byte],
                               element_bytes);
  });
}

bool Patch::collides(Bytes original, std::size_t element_bytes, const Patch& other) const {
  return std::ranges::any_of(pages_, [&](const Page& page) {
    const auto same = std::ranges::lower_bound(other.pages_, page.first_byte, {}, &Page::first_byte);
    return same != other.pages_.end() && same->first_byte == page.first_byte &&
           change_same_element(&original[page.first_byte], page.bytes, same->bytes.data(), element_bytes);
  });
}

}  // namespace wattbench::coexec
