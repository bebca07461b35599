#include "base/config/secret.hpp"

#include <cstdlib>
#include <filesystem>

#include "base/text/text.hpp"

namespace wattbench {

std::string credential_path(const std::string& name) {
  const char* credentials = secure_getenv("CREDENTIALS_DIRECTORY");
  return std::filesystem::path(credentials != nullptr ? credentials : "") / name;
}

std::string read_credential(const std::string& file, std::string_view what) {
  const auto text = read_text(file);
  if (!text) {
    // The message has the full path, since the URL may have been typed on another machine.
    const std::string reason = errno_text();
    throw InputError("cannot read {} from {}: {}", what, std::filesystem::absolute(file).string(), reason);
  }
  return *text;
}

SettingReaders Secret::readers() {
  const auto checked = [this](const Setting& option) {
    if (option.text().empty() || is_given()) {
      option.refuse(fmt::format("give either {0}_file=FILE or {0}_env=VARIABLE", name_));
    }
    return option.text();
  };
  return {{name_ + "_file", [=, this](const Setting& file) { file_ = credential_path(checked(file)); }},
          {name_ + "_env", [=, this](const Setting& variable) { variable_ = checked(variable); }}};
}

std::string Secret::read() const {
  std::string text;
  if (!file_.empty()) {
    text = read_credential(file_, "the " + name_);
  } else if (!variable_.empty()) {
    const char* value = secure_getenv(variable_.c_str());
    if (value == nullptr) {
      throw InputError("the environment variable {}, which should hold the {}, is not set", quote(variable_),
                       name_);
    }
    text = value;
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace wattbench
