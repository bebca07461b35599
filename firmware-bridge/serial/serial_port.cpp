#include "firmware-bridge/serial/serial_port.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/serial_port.hpp>

#include "base/text/text.hpp"
#include "domain/meter/diagnosis.hpp"
#include "firmware-bridge/serial/port_list.hpp"

namespace wattbench {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

[[noreturn]] void refuse(const std::string& path, const error_code& error) {
  if (error.value() == ENOENT) {
    throw MeterError("there is no port " + path, "plug the meter in, or name another port");
  }
  if (error.value() == EACCES || error.value() == EPERM) {
    throw MeterError("permission denied for " + path, remedy_for_denied_port(path));
  }
  throw InputError("cannot open {} as a serial port: {}", path, error.message());
}

/// A byte with a framing error then comes as NUL. Dropped, it would turn 112 into 12, and a wrong rate into
/// silence.
void mark_framing_errors(int port) {
  if (termios settings{}; tcgetattr(port, &settings) == 0) {
    settings.c_iflag = (settings.c_iflag | INPCK) & ~tcflag_t{IGNPAR};
    tcsetattr(port, TCSANOW, &settings);
  }
}

}  // namespace

/// Asio does the I/O because libserialport cannot open a pseudo-terminal, and tests should take the same path
/// as hardware.
struct SerialPort::Handle {
  void read_next(const std::function<void(std::string_view)>& take) {
    port.async_read_some(asio::buffer(buffer), [this, &take](const error_code& error, std::size_t count) {
      lost = error;
      if (!error) {
        take({buffer.data(), count});
        read_next(take);
      }
    });
  }

  asio::io_context context{1};
  asio::serial_port port{context};
  std::array<char, 4096> buffer{};
  error_code lost;
};

SerialPort::SerialPort(std::string path, unsigned baud)
    : path_(std::move(path)), handle_(std::make_unique<Handle>()) {
  // emonHub takes no lock, and two readers would each get half of the bytes. Whoever made a pseudo-terminal
  // holds it without reading.
  if (const auto holders = is_hardware_port(path_) ? holders_of(path_) : std::vector<std::string>{};
      !holders.empty()) {
    throw MeterError(path_ + " is in use by " + join(holders),
                     "stop that first, or read the meter through MQTT");
  }
  // Opening sets raw mode, which stops the terminal from echoing a banner back as commands.
  asio::serial_port& port = handle_->port;
  if (error_code error; port.open(path_, error)) {
    refuse(path_, error);
  }
  // Asio leaves it to be inherited, and Boost.Process closes only some descriptors. A child would keep the
  // lock.
  fcntl(port.native_handle(), F_SETFD, FD_CLOEXEC);
  if (flock(port.native_handle(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw MeterError(path_ + " is in use by another program", "stop that one first");
  }
  mark_framing_errors(port.native_handle());
  set_baud(baud);
  // Whatever was waiting was made at an unknown time.
  tcflush(port.native_handle(), TCIFLUSH);
}

SerialPort::~SerialPort() = default;

void SerialPort::set_baud(unsigned baud) {
  using asio::serial_port;
  try {
    handle_->port.set_option(serial_port::baud_rate(baud));
    handle_->port.set_option(serial_port::stop_bits(serial_port::stop_bits::one));
    handle_->port.set_option(serial_port::flow_control(serial_port::flow_control::none));
  } catch (const boost::system::system_error& error) {
    throw InputError("cannot set {} to {} baud: {}", path_, baud, error.code().message());
  }
}

FileDescriptor SerialPort::duplicate() const {
  return FileDescriptor(fcntl(handle_->port.native_handle(), F_DUPFD_CLOEXEC, 0));
}

void SerialPort::send(std::string_view bytes) {
  // Whether a command took effect is judged from the reports, and a lost port shows in reading.
  [[maybe_unused]] const ssize_t written = write(handle_->port.native_handle(), bytes.data(), bytes.size());
}

void SerialPort::listen(const std::function<void(std::string_view)>& take, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { handle_->context.stop(); });
  handle_->read_next(take);
  handle_->context.run();
  if (handle_->lost) {
    throw Failure("{} was unplugged ({})", path_, handle_->lost.message());
  }
}

}  // namespace wattbench
