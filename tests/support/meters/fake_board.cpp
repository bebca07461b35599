#include "tests/support/meters/fake_board.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/wait.hpp"
#include "base/text/quantity.hpp"

namespace wattbench::test {

FakeBoard::FakeBoard(const std::filesystem::path& link, BoardBehaviour behaviour)
    : port_(link),
      behaviour_(std::move(behaviour)),
      period_(behaviour_.saved_period),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void FakeBoard::run(const std::stop_token& stop) {
  while (!port_.has_new_reader() && try_sleep_for(10ms, stop)) {
  }
  // Opening the port resets a real board, which then takes a while to boot.
  try_sleep_for(300ms, stop);
  std::string command;
  std::size_t bytes_read = 0;
  int count = 0;
  for (Instant began = BootClock::now(); try_sleep_for(10ms, stop);) {
    if (is_reset_due_.exchange(false)) {
      period_ = behaviour_.saved_period;
      began = BootClock::now();
      count = behaviour_.banner.empty() ? 40 : 0;
      print(behaviour_.banner);
      if (!behaviour_.banner.empty() && behaviour_.banner_states_period) {
        print(fmt::format("datalog = {:.2f}\r\n", to_seconds(period_)));
      }
    }
    for (const char byte : port_.received().substr(bytes_read)) {
      byte == '\n' ? obey(std::exchange(command, "")) : command.push_back(byte);
      ++bytes_read;
    }
    const Nanoseconds spacing = std::max(period_.load(), behaviour_.report_time);
    if (const Instant now = BootClock::now(); now >= began + spacing) {
      // Like a real board's clock, this one does not drift when the machine is busy.
      began = now < began + 2 * spacing ? began + spacing : now;
      ++count;
      print((behaviour_.report ? behaviour_.report(count)
                               : fmt::format("MSG:{},{}", count, behaviour_.keys_after_count)) +
            "\r\n");
    }
  }
}

void FakeBoard::obey(const std::string& command) {
  if (command == "l") {
    print(fmt::format("{}\r\ndatalog = {:.2f}\r\n", behaviour_.listing, to_seconds(period_)));
  } else if (const auto seconds = command.starts_with(behaviour_.period_command)
                                      ? to_number(command.substr(1))
                                      : std::nullopt) {
    print(fmt::format("{} {:.2f}\r\n",
                      behaviour_.period_command == 'p' ? "logging period:" : "datalog =", *seconds));
    period_ = behaviour_.follows_requests ? from_seconds(*seconds) : period_.load();
  }
}

void FakeBoard::print(std::string text) const {
  if (!port_.is_at(behaviour_.baud)) {
    std::ranges::transform(text, text.begin(),
                           [](char byte) { return static_cast<char>((byte * 37) | 0x80); });
  }
  port_.send(text, 50ms);
}

}  // namespace wattbench::test
