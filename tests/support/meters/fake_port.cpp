#include "tests/support/meters/fake_port.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>

#include <array>
#include <cstdlib>

#include "base/os/wait.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {

FakePort::FakePort(std::filesystem::path link) : link_(std::move(link)) { plug(); }

void FakePort::plug() {
  master_ = FileDescriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 64> name{};
  if (unlockpt(master_.get()) != 0 || ptsname_r(master_.get(), name.data(), name.size()) != 0) {
    throw std::runtime_error("cannot make a pseudo-terminal");
  }
  std::filesystem::create_symlink(name.data(), link_);
}

void FakePort::unplug() {
  std::filesystem::remove(link_);
  master_ = {};
}

bool FakePort::is_raw() const {
  termios settings{};
  return tcgetattr(master_.get(), &settings) == 0 && (settings.c_lflag & ECHO) == 0;
}

bool FakePort::is_at(unsigned baud) const {
  termios settings{};
  termios wanted{};
  return tcgetattr(master_.get(), &settings) == 0 && cfsetspeed(&wanted, baud) == 0 &&
         cfgetispeed(&settings) == cfgetispeed(&wanted);
}

bool FakePort::await_reader() const {
  const bool is_set_up = eventually([this] { return is_at(115'200); });
  // The reader then drops what was waiting, which leaves no trace to wait for.
  std::this_thread::sleep_for(100ms);
  return is_set_up;
}

void FakePort::send(std::string_view bytes, Nanoseconds limit) const {
  for (const Instant deadline = BootClock::now() + limit; !bytes.empty() && BootClock::now() < deadline;) {
    if (const ssize_t count = write(master_.get(), bytes.data(), bytes.size()); count > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else {
      pollfd port{.fd = master_.get(), .events = POLLOUT};
      // With no reader it reports a hang-up at once.
      if (poll(&port, 1, 10) > 0 && (port.revents & POLLHUP) != 0) {
        std::this_thread::sleep_for(1ms);
      }
    }
  }
}

std::string FakePort::received() const {
  std::array<char, 4096> buffer{};
  return {buffer.data(),
          static_cast<std::size_t>(std::max<ssize_t>(0, read(master_.get(), buffer.data(), buffer.size())))};
}

std::jthread send_every(const FakePort& port, Nanoseconds period, std::function<std::string(int)> line) {
  return std::jthread([&port, period, line = std::move(line)](const std::stop_token& stop) {
    const Instant start = BootClock::now();
    for (int number = 1; rest_for(start + number * period - BootClock::now(), stop); ++number) {
      port.send(line(number) + "\r\n");
    }
  });
}

}  // namespace wattbench::test
