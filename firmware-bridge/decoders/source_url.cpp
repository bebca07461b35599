#include "firmware-bridge/decoders/source_url.hpp"

#include <algorithm>

#include "base/text/text.hpp"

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

Setting option_from(const std::string& text, std::string_view address) {
  const auto equals = text.find('=');
  std::string key(trim(std::string_view(text).substr(0, equals)));
  const auto attribute = key.rfind('.') + 1;
  key = key.substr(0, attribute) + to_lower(key.substr(attribute));
  return {.shape = Setting::Shape::scalar,
          .key = key,
          .origin = fmt::format("{}{}: {}", address.starts_with('-') ? "" : "source ", address, key),
          .scalar = equals == std::string::npos
                        ? ""
                        : std::string(trim(std::string_view(text).substr(equals + 1)))};
}

}  // namespace

std::vector<SubjectOption> take_subject_options(Setting& options,
                                                std::initializer_list<std::string_view> attributes) {
  std::vector<SubjectOption> taken;
  std::erase_if(options.children, [&](const Setting& option) {
    const auto dot = option.key.rfind('.');
    const bool is_taken =
        dot != std::string::npos && std::ranges::count(attributes, option.key.substr(dot + 1)) > 0;
    if (is_taken) {
      taken.push_back({option.key.substr(0, dot), option.key.substr(dot + 1), option});
    }
    return is_taken;
  });
  return taken;
}

bool is_switched_on(const Setting& option) {
  return option.text() != "0" && (option.text().empty() || option.text() == "1" || option.flag());
}

SourceUrl parse_source_url(std::string_view url) {
  if (holds_password(url)) {
    throw InputError(
        "a source must not hold a password; put it in a file, and write "
        "mqtt://USER@HOST/emon/NODE?password_file=FILE");
  }
  return split_source_url(url);
}

SourceUrl split_source_url(std::string_view url) {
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
      if (!option.empty()) {
        parts.options.children.push_back(option_from(option, address));
      }
    }
  }
  return parts;
}

}  // namespace wattbench
