#include "core/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace wattbench {
namespace {

std::string mapped_text(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  return length < 0 ? std::string(text) : std::string(bytes, bytes + length);
}

}  // namespace

std::string composed(std::string_view text) { return mapped_text(text, 0); }

std::string folded(std::string_view text) { return mapped_text(text, UTF8PROC_CASEFOLD); }

}  // namespace wattbench
