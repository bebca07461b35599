#include "tests/support/instruments/fake_analyser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <thread>
#include <utility>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"

namespace wattbench::test {
namespace {

std::string xdr_words(std::initializer_list<std::size_t> values) {
  std::string bytes;
  for (const std::size_t value : values) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) {
      bytes += static_cast<char>(value >> shift);
    }
  }
  return bytes;
}

std::size_t xdr_word_at(const std::string& bytes, std::size_t index) {
  std::size_t value = 0;
  for (const char byte : bytes.substr(4 * index, 4)) {
    value = value * 256 + static_cast<unsigned char>(byte);
  }
  return value;
}

}  // namespace

/// These are the settings that another user might have left.
FakeAnalyser::FakeAnalyser()
    : FakeAnalyser({{":NUM:FORM", "ASCII"},
                    {":NUM:NORM:NUM", "3"},
                    {":NUM:NORM:ITEM1", "WH,1"},
                    {":NUM:NORM:ITEM2", "I,1"},
                    {":NUM:NORM:ITEM3", "S,1"},
                    {":NUM:NORM:ITEM4", "NONE"},
                    {":STAT:FILT1", "NEVER"},
                    {":HOLD", "0"},
                    {":MEAS:MHOL", "0"},
                    {":MEAS:AVER:STATE", "1"},
                    {":RATE", "500.0E-03"},
                    {":INP:VOLT:RANG", "300.0E+00"},
                    {":INP:VOLT:AUTO", "1"},
                    {":INP:CURR:RANG", "500.0E-03"},
                    {":INP:CURR:AUTO", "1"},
                    {":INP:CFAC", "3"},
                    {":INP:FILT:LINE", "0"},
                    {":INP:SCAL:STAT", "0"}},
                   {{"*IDN?", "YOKOGAWA,WT310E,C0AB12345V,F1.04"}}) {}

FakeAnalyser::FakeAnalyser(Settings settings, Settings replies)
    : settings_(std::move(settings)), replies_(std::move(replies)) {}

std::string FakeAnalyser::answer(const std::string& bytes) {
  const std::lock_guard lock(mutex_);
  unread_ += bytes;
  std::string replies;
  for (std::size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
    const std::string line(trim(unread_.substr(0, end)));
    const std::size_t space = std::min(line.find(' '), line.size());
    if (line.find('?') == std::string::npos) {
      commands_.push_back(line);
      obey(line.substr(0, space), std::string(trim(line.substr(space))));
    } else if (const std::string reply = answer_query(line); !reply.empty()) {
      replies += reply + "\n";
    }
  }
  return replies;
}

std::string FakeAnalyser::answer_query(const std::string& query) {
  if (replies_.contains(query)) {
    return replies_.at(query);
  }
  if (query == ":NUM:NORM:VAL?") {
    return output_items();
  }
  if (query == ":STAT:EESR?") {
    return std::exchange(cleared_, updates()) == updates() ? "0" : "1";
  }
  if (query == ":STAT:COND?") {
    return is_peak_over_range() ? "256" : "0";
  }
  // As from the factory, the reply to a setting's query starts with its header.
  const std::string header = query.substr(0, query.size() - 1);
  return settings_.contains(header) ? header + " " + settings_.at(header) : "";
}

void FakeAnalyser::obey(const std::string& header, const std::string& value) {
  if (header == ":COMM:WAIT") {
    while (settings_.at(":STAT:FILT1") == "FALL" && updates() == cleared_) {
      std::this_thread::sleep_for(1ms);
    }
    return;
  }
  const bool is_locked = is_integrating && (header == ":RATE" || header.starts_with(":INP:"));
  const bool is_too_high = header == ":INP:CURR:RANG" && parse_number(value) > 20;
  if (!settings_.contains(header) || is_locked || is_too_high) {
    return;
  }
  const Settings spellings{{"ON", "1"}, {"OFF", "0"}};
  settings_[header] = spellings.contains(value) ? spellings.at(value) : value;
  if (header == ":INP:CURR:RANG") {
    settings_[":INP:CURR:AUTO"] = "0";
  }
}

std::int64_t FakeAnalyser::updates() const {
  const auto rate = settings_.find(":RATE");
  return (BootClock::now() - started_) /
         (rate == settings_.end() ? 100ms : from_seconds(parse_number(rate->second)));
}

bool FakeAnalyser::is_peak_over_range() const {
  return settings_.contains(":INP:CURR:RANG") && amperes > parse_number(settings_.at(":INP:CURR:RANG"));
}

std::string FakeAnalyser::output_items() const {
  // A clipped current gives a power that is too low, but plausible.
  const double power_w =
      (watts + watts_per_update * static_cast<double>(updates())) * (is_peak_over_range() ? 0.5 : 1);
  const std::map<std::string, double> values{{"U,1", 230},           {"I,1", amperes}, {"P,1", power_w},
                                             {"S,1", 230 * amperes}, {"FU,1", 50},     {"WH,1", 1234}};
  std::vector<std::string> items;
  for (int item = 1; item <= std::stoi(settings_.at(":NUM:NORM:NUM")); ++item) {
    const auto value = values.find(settings_.at(fmt::format(":NUM:NORM:ITEM{}", item)));
    items.push_back(value == values.end() ? "NAN" : fmt::format("{:.2f}E+00", value->second));
  }
  return join(items, ",");
}

void FakeAnalyser::set(const std::string& header, const std::string& value) {
  const std::lock_guard lock(mutex_);
  settings_[header] = value;
}

void FakeAnalyser::set_reply(const std::string& query, const std::string& reply) {
  const std::lock_guard lock(mutex_);
  replies_[query] = reply;
}

FakeAnalyser::Settings FakeAnalyser::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

std::vector<std::string> FakeAnalyser::commands() const {
  const std::lock_guard lock(mutex_);
  return commands_;
}

std::string FakeVxi11::answer(const std::string& call) {
  // A call has a length, a number, its type, a version, its program, that program's version, its procedure,
  // and four words of credentials.
  constexpr std::size_t first_argument = 11;
  constexpr std::size_t link = 7;
  const std::size_t procedure = xdr_word_at(call, 6);
  std::string results = xdr_words({0});
  if (xdr_word_at(call, 4) == 100'000) {
    results = xdr_words({xdr_word_at(call, first_argument) == 0x0607AF ? port.load() : 0});
  } else if (procedure == 10) {
    results = xdr_words({call.find("inst0") == std::string::npos ? 3U : 0U, link, 0, 1024});
  } else if (xdr_word_at(call, first_argument) != link) {
    results = xdr_words({4, 0, 0});
  } else if (procedure == 11) {
    const std::size_t size = xdr_word_at(call, first_argument + 4);
    output_ = analyser_.answer(call.substr(4 * (first_argument + 5), size));
    results = xdr_words({0, size});
  } else if (procedure == 12) {
    // The end of a message is marked by a flag, and needs no newline.
    const std::string message(trim(std::exchange(output_, "")));
    results = xdr_words({message.empty() ? 15U : 0U, 4, message.size()}) + message +
              std::string((4 - message.size() % 4) % 4, '\0');
  }
  const std::string reply = xdr_words({xdr_word_at(call, 1), 1, 0, 0, 0, 0}) + results;
  return xdr_words({0x8000'0000 + reply.size()}) + reply;
}

}  // namespace wattbench::test
