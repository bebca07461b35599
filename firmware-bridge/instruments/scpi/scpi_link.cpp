#include "firmware-bridge/instruments/scpi/scpi_link.hpp"

#include <fcntl.h>
#include <linux/usb/tmc.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "domain/meter/diagnosis.hpp"
#include "firmware-bridge/serial/serial_port.hpp"

namespace wattbench {
namespace {

int whole_milliseconds(Nanoseconds time) {
  return static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count());
}

/// A TCP connection or a serial port.
class StreamLink : public ScpiLink {
 public:
  explicit StreamLink(FileDescriptor file) : file_(std::move(file)) {}

  void write(std::string_view bytes) override {
    if (::write(file_.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
      throw Failure("the connection to the analyser was lost");
    }
  }

  std::optional<std::string> read(Nanoseconds timeout) override {
    pollfd input{.fd = file_.get(), .events = POLLIN};
    return ::poll(&input, 1, whole_milliseconds(timeout)) > 0 ? take_bytes() : std::nullopt;
  }

 protected:
  [[nodiscard]] int descriptor() const { return file_.get(); }

  [[nodiscard]] std::optional<std::string> take_bytes() const {
    std::array<char, 1024> buffer{};
    const ssize_t count = ::read(file_.get(), buffer.data(), buffer.size());
    if (count < 0 && errno == ETIMEDOUT) {
      return std::nullopt;
    }
    if (count <= 0) {
      throw Failure("the connection to the analyser was lost");
    }
    return std::string(buffer.data(), static_cast<std::size_t>(count));
  }

 private:
  FileDescriptor file_;
};

/// The kernel asks a USBTMC device for its reply only within a read, so a read cannot wait in poll().
class UsbtmcLink final : public StreamLink {
 public:
  explicit UsbtmcLink(FileDescriptor file) : StreamLink(std::move(file)) {
    // This drops any reply that an earlier program left unread.
    ioctl(descriptor(), USBTMC_IOCTL_CLEAR);
  }

  std::optional<std::string> read(Nanoseconds timeout) override {
    // The kernel refuses a timeout below 100 ms.
    auto timeout_ms = static_cast<std::uint32_t>(std::max(100, whole_milliseconds(timeout)));
    ioctl(descriptor(), USBTMC_IOCTL_SET_TIMEOUT, &timeout_ms);
    return take_bytes();
  }
};

std::unique_ptr<ScpiLink> open_usbtmc_link(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::is_character_file(path, unknown)) {
    throw MeterError("there is no USBTMC device " + path, "plug the analyser in, and switch it on");
  }
  FileDescriptor device(open(path.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!device.is_open()) {
    throw MeterError(fmt::format("cannot open {}: {}", path, errno_text()),
                     "let a group of yours read and write it, with a udev rule");
  }
  if (flock(device.get(), LOCK_EX | LOCK_NB) != 0) {
    throw MeterError(path + " is in use by another program", "stop that one first");
  }
  return std::make_unique<UsbtmcLink>(std::move(device));
}

}  // namespace

FileDescriptor connect_to_analyser(const Endpoint& endpoint, Nanoseconds timeout) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &wanted, &found);
      error != 0) {
    throw Failure("cannot find the host {}: {}", endpoint.host, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, freeaddrinfo);
  const timeval limit{static_cast<time_t>(timeout / 1s), static_cast<suseconds_t>(timeout % 1s / 1us)};
  const int is_on = 1;
  int error = 0;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    FileDescriptor link(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    setsockopt(link.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    // A query that follows a command would otherwise wait for the command to be acknowledged.
    setsockopt(link.get(), IPPROTO_TCP, TCP_NODELAY, &is_on, sizeof is_on);
    if (connect(link.get(), address->ai_addr, address->ai_addrlen) == 0) {
      return link;
    }
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw Failure("cannot connect to the analyser at {}: {}", endpoint.text(), errno_text(error));
}

std::unique_ptr<ScpiLink> open_tcp_link(const Endpoint& endpoint, Nanoseconds timeout) {
  return std::make_unique<StreamLink>(connect_to_analyser(endpoint, timeout));
}

std::unique_ptr<ScpiLink> open_device_link(const std::string& path, unsigned baud) {
  std::error_code is_no_link;
  for (const auto& name : {std::filesystem::path(path), std::filesystem::read_symlink(path, is_no_link)}) {
    if (name.filename().string().starts_with("usbtmc")) {
      return open_usbtmc_link(path);
    }
  }
  return std::make_unique<StreamLink>(SerialPort(path, baud).duplicate());
}

}  // namespace wattbench
