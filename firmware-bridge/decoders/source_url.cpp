#include "firmware-bridge/decoders/source_url.hpp"

#include <algorithm>
#include <array>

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

/// A command may hold a question mark of its own, so only one that known options follow ends it.
std::size_t end_of_command(std::string_view url) {
  constexpr std::array<std::string_view, 10> known{"period", "refresh", "timeout", "scope",    "pointer",
                                                   "name",   "gain",    "turns",   "reversed", "rating"};
  const std::size_t mark = url.rfind('?');
  const auto is_option = [&](const std::string& text) {
    const std::string key = to_lower(text.substr(0, text.find('=')));
    const std::size_t dot = key.rfind('.');
    const auto* found = std::ranges::find(known, key.substr(dot + 1));
    // The first five stand alone, and the others follow a channel's name.
    return found != known.end() && (found - known.begin() < 5) == (dot == std::string::npos) &&
           text.find_first_of("'\"|;") == std::string::npos;
  };
  return mark != std::string_view::npos && std::ranges::all_of(split(url.substr(mark + 1), '&'), is_option)
             ? mark
             : std::string_view::npos;
}

/// A web server's own options keep their letter case.
Setting option_from(const std::string& text, std::string_view address, bool keeps_case) {
  const auto equals = text.find('=');
  std::string key(trim(std::string_view(text).substr(0, equals)));
  const auto attribute = keeps_case ? key.size() : key.rfind('.') + 1;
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

bool is_standard_input(std::string_view url) { return split_source_url(url).scheme == "-"; }

SourceUrl parse_source_url(std::string_view url) {
  if (holds_password(url)) {
    throw InputError(
        "a source must not hold a password; put it in a file, and write "
        "USER@HOST with the option password_file=FILE, as in mqtt://USER@HOST/emon/NODE?password_file=FILE");
  }
  return split_source_url(url);
}

SourceUrl split_source_url(std::string_view url) {
  url = trim(url);
  const auto query = to_lower(url).starts_with("exec:") ? end_of_command(url) : url.find('?');
  const std::string_view address = url.substr(0, query);
  const auto colon = address.find(':');
  SourceUrl parts;
  if (colon != std::string_view::npos) {
    parts.scheme = to_lower(address.substr(0, colon));
    parts.target = address.substr(colon + 1);
  } else if (address == "-") {
    parts.scheme = address;
  }
  if (query != std::string_view::npos) {
    for (const std::string& option : split(url.substr(query + 1), '&')) {
      if (!option.empty()) {
        parts.options.children.push_back(option_from(option, address, parts.scheme.starts_with("http")));
      }
    }
  }
  return parts;
}

}  // namespace wattbench
