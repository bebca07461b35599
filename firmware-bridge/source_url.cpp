#include "firmware-bridge/source_url.hpp"

#include "core/text.hpp"

namespace wattbench {
namespace {

bool holds_password(std::string_view url) {
  const auto authority = url.find("//");
  const auto at = url.rfind('@');
  const bool in_authority =
      authority != std::string_view::npos && at != std::string_view::npos && url.find(':', authority) < at &&
      url.substr(authority, at - authority).find("password_file=") == std::string_view::npos;
  return in_authority || to_lower(url).find("password=") != std::string::npos;
}

}  // namespace

SourceUrl parse_source_url(std::string_view url) {
  if (holds_password(url)) {
    throw InputError(
        "a source must not hold a password; put it in a file, and write "
        "mqtt://USER@HOST/emon/NODE?password_file=FILE");
  }
  url = trim(url);
  const auto query = url.find('?');
  const std::string_view address = url.substr(0, query);
  const auto colon = address.find(':');
  SourceUrl parts;
  if (colon != std::string_view::npos) {
    parts.scheme = to_lower(address.substr(0, colon));
    parts.target = address.substr(colon + 1);
  }
  if (query != std::string_view::npos) {
    for (const std::string& option : split(url.substr(query + 1), '&')) {
      const auto equals = option.find('=');
      const std::string key = to_lower(option.substr(0, equals));
      parts.options.children.push_back(
          {.shape = Setting::Shape::scalar,
           .key = key,
           .origin = fmt::format("source {}: {}", address, key),
           .scalar = equals == std::string::npos ? "" : option.substr(equals + 1)});
    }
  }
  return parts;
}

}  // namespace wattbench
