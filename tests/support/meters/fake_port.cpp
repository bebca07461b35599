#include "tests/support/meters/fake_port.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "base/os/wait.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {

FakePort::FakePort(std::filesystem::path link) : link_(std::move(link)) { plug(); }

void FakePort::plug() {
  const std::lock_guard lock(mutex_);
  has_new_reader_ = false;
  master_ = FileDescriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 64> name{};
  // In packet mode, the kernel tells this side when the reader discards its input.
  int is_on = 1;
  if (unlockpt(master_.get()) != 0 || ptsname_r(master_.get(), name.data(), name.size()) != 0 ||
      ioctl(master_.get(), TIOCPKT, &is_on) != 0) {
    throw std::runtime_error("cannot make a pseudo-terminal");
  }
  std::filesystem::create_symlink(name.data(), link_);
}

void FakePort::unplug() {
  std::filesystem::remove(link_);
  master_ = {};
}

bool FakePort::is_at(unsigned baud) const {
  termios settings{};
  termios wanted{};
  return tcgetattr(master_.get(), &settings) == 0 && cfsetspeed(&wanted, baud) == 0 &&
         cfgetispeed(&settings) == cfgetispeed(&wanted);
}

bool FakePort::has_new_reader() const {
  const std::lock_guard lock(mutex_);
  read_packets();
  return std::exchange(has_new_reader_, false);
}

bool FakePort::await_reader() const {
  return eventually([this] { return has_new_reader(); });
}

void FakePort::send(std::string_view bytes, Nanoseconds limit) const {
  for (const Instant deadline = BootClock::now() + limit; !bytes.empty() && BootClock::now() < deadline;) {
    if (const ssize_t count = write(master_.get(), bytes.data(), bytes.size()); count > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else {
      pollfd port{.fd = master_.get(), .events = POLLOUT};
      // Without a reader, poll() reports a hang-up at once, and this loop would spin.
      if (poll(&port, 1, 10) > 0 && (port.revents & POLLHUP) != 0) {
        std::this_thread::sleep_for(1ms);
      }
    }
  }
}

std::string FakePort::received() const {
  const std::lock_guard lock(mutex_);
  read_packets();
  return received_;
}

void FakePort::read_packets() const {
  std::array<char, 4096> packet{};
  for (ssize_t size = 0; (size = read(master_.get(), packet.data(), packet.size())) > 0;) {
    has_new_reader_ |= (packet[0] & TIOCPKT_FLUSHREAD) != 0;
    received_.append(packet.begin() + 1, packet.begin() + size);
  }
}

std::jthread send_every(const FakePort& port, Nanoseconds period, std::function<std::string(int)> line) {
  return std::jthread([&port, period, line = std::move(line)](const std::stop_token& stop) {
    const Instant start = BootClock::now();
    for (int number = 1; try_sleep_for(start + number * period - BootClock::now(), stop); ++number) {
      port.send(line(number) + "\r\n");
    }
  });
}

}  // namespace wattbench::test
