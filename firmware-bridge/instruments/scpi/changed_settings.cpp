#include "firmware-bridge/instruments/scpi/changed_settings.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <ranges>

#include "base/os/state_folder.hpp"
#include "base/text/text.hpp"
#include "domain/meter/diagnosis.hpp"
#include "firmware-bridge/decoders/instruments/scpi_reply.hpp"

namespace wattbench {
namespace {

std::filesystem::path settings_file_of(const std::string& identity) {
  std::string name = identity.substr(0, 100);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return state_folder() / ("analyser-" + name);
}

/// A value is sent back later, so it must not be able to hold a command.
bool is_plain_scpi_value(std::string_view value) {
  return !value.empty() && std::ranges::all_of(value, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("+-.,\" ").find(letter) != std::string_view::npos;
  });
}

}  // namespace

ChangedSettings::ChangedSettings(ScpiSession& session)
    : session_(session), file_(settings_file_of(session.identity())) {
  // A user who has no state folder can still measure, and the settings are still put back at a normal end.
  std::error_code is_read_only;
  std::filesystem::create_directories(file_.parent_path(), is_read_only);
  lock_ = FileDescriptor(open(file_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  if (lock_.is_open() && flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw MeterError("the analyser is in use by another wattbench", "stop that one first");
  }
  for (const std::string& line : split(read_text(file_).value_or(""), '\n')) {
    if (const std::vector<std::string> fields = split(line, '\t');
        fields.size() == 3 && is_same_scpi_value(session_.value_of(fields[0]).value_or(""), fields[2])) {
      changes_.push_back({fields[0], fields[1], fields[2]});
    }
  }
  restore();
}

std::optional<std::string> ChangedSettings::set(std::string_view header, std::string_view value) {
  std::optional<std::string> present = session_.value_of(header);
  if (!present || is_same_scpi_value(*present, value)) {
    return present;
  }
  if (!is_plain_scpi_value(*present)) {
    throw Failure("the analyser sent {}, which is not a value of {}", quote(*present), header);
  }
  auto change = std::ranges::find(changes_, header, &Change::header);
  if (change == changes_.end()) {
    change = changes_.insert(change, {std::string(header), *present});
  }
  change->value = value;
  save();
  session_.send(fmt::format("{} {}", header, value));
  present = session_.value_of(header);
  if (present && !is_same_scpi_value(*present, value)) {
    change->value = *present;
    save();
  }
  return present;
}

void ChangedSettings::restore() {
  // Setting a range switches its automatic choice off, so the order matters.
  for (const Change& change : std::views::reverse(changes_)) {
    session_.send(change.header + " " + change.original);
  }
  if (!changes_.empty()) {
    session_.catch_up();
  }
  changes_.clear();
  save();
}

void ChangedSettings::save() const {
  std::ofstream file(file_);
  for (const Change& change : changes_) {
    file << change.header << '\t' << change.original << '\t' << change.value << '\n';
  }
}

}  // namespace wattbench
