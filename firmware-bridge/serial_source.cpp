#include "firmware-bridge/serial_source.hpp"

#include <libserialport.h>
#include <sys/file.h>

#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/asio/serial_port.hpp>

#include "core/quantity.hpp"
#include "firmware-bridge/decoders/oem_keys.hpp"
#include "firmware-bridge/decoders/serial_decoder.hpp"

namespace wattbench {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr unsigned default_baud = 115'200;

/// Asio does the I/O because libserialport cannot open a pseudo-terminal, and tests should take the same path
/// as hardware. Nothing is ever written to the port.
class SerialSource final : public Source {
 public:
  explicit SerialSource(const SourceUrl& url) : path_(url.target) {
    if (path_.empty()) {
      throw InputError("a serial source needs a port, as in serial:/dev/ttyUSB0");
    }
    read_entries(url.options, {{"baud", [this](const Setting& baud) {
                                  baud_ = static_cast<unsigned>(baud.as(parse_integer, 50, 4'000'000));
                                }}});
  }

  void open() override {
    if (port_) {
      return;
    }
    // Opening sets raw mode, which stops the terminal from echoing a banner back as commands.
    asio::serial_port port(context_);
    if (error_code error; port.open(path_, error)) {
      refuse(error);
    }
    if (flock(port.native_handle(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw InputError("{} is in use by another program; stop that one first", path_);
    }
    try {
      port.set_option(asio::serial_port::baud_rate(baud_));
      port.set_option(asio::serial_port::stop_bits(asio::serial_port::stop_bits::one));
      port.set_option(asio::serial_port::flow_control(asio::serial_port::flow_control::none));
    } catch (const boost::system::system_error& error) {
      throw InputError("cannot set {} to {} baud: {}", path_, baud_, error.code().message());
    }
    // Whatever was waiting was made at an unknown time.
    tcflush(port.native_handle(), TCIFLUSH);
    port_.emplace(std::move(port));
  }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    SerialDecoder decoder(sink);
    context_.restart();
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    error_code lost;
    read_into(decoder, lost);
    context_.run();
    decoder.finish();
    port_.reset();
    if (lost) {
      throw Failure("{} was unplugged ({})", path_, lost.message());
    }
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    return oem_traits(key, frame);
  }

 private:
  void read_into(SerialDecoder& decoder, error_code& lost) {
    port_->async_read_some(asio::buffer(buffer_), [&, this](const error_code& error, std::size_t count) {
      lost = error;
      if (!error) {
        decoder.feed({buffer_.data(), count}, BootClock::now());
        read_into(decoder, lost);
      }
    });
  }

  [[noreturn]] void refuse(const error_code& error) const {
    if (error.value() == ENOENT) {
      throw InputError("there is no port {}; plug the meter in, or name another port", path_);
    }
    if (error.value() == EACCES || error.value() == EPERM) {
      throw InputError(
          "permission denied for {}; join the port's group (usually: sudo usermod -aG dialout $USER) and log "
          "in again",
          path_);
    }
    throw InputError("cannot open {} as a serial port: {}", path_, error.message());
  }

  std::string path_;
  unsigned baud_ = default_baud;
  asio::io_context context_{1};
  std::optional<asio::serial_port> port_;
  std::array<char, 4096> buffer_{};
};

}  // namespace

std::unique_ptr<Source> make_serial_source(const SourceUrl& url) {
  return std::make_unique<SerialSource>(url);
}

std::vector<std::string> serial_offers() {
  std::vector<std::string> offers;
  sp_port** ports = nullptr;
  if (sp_list_ports(&ports) == SP_OK) {
    for (sp_port** port = ports; *port != nullptr; ++port) {
      const char* description = sp_get_port_description(*port);
      offers.push_back(fmt::format(
          "serial:{} ({})", sp_get_port_name(*port),
          sp_get_port_transport(*port) == SP_TRANSPORT_USB && description ? description : "built in"));
    }
    sp_free_port_list(ports);
  }
  return offers;
}

}  // namespace wattbench
