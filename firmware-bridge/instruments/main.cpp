// wattbench-meter holds the drivers that need a library of their own, so that those libraries add nothing to
// a recorder that does not use them, and cannot crash or block one that does. Its arguments are an action
// (check, listen or read), a URL, a timeout in nanoseconds, and the descriptor of a socket to the recorder.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <limits>

#include "base/os/signals.hpp"
#include "base/text/quantity.hpp"
#include "firmware-bridge/decoders/polled/meter_messages.hpp"
#include "firmware-bridge/instruments/instrument.hpp"

namespace wattbench {
namespace {

void tell(int link, const std::string& message) {
  const std::string line = message + "\n";
  send(link, line.data(), line.size(), MSG_NOSIGNAL);
}

/// A driver that is stuck in its library cannot notice that the recorder has gone, so an alarm ends it.
void allow_time(Nanoseconds time) {
  alarm(static_cast<unsigned>(std::chrono::ceil<std::chrono::seconds>(time).count()) + 5);
}

void serve(Instrument& instrument, int link, Nanoseconds timeout) {
  try {
    allow_time(timeouts_to_open * timeout);
    tell(link, description_message(instrument.open()));
    alarm(0);
    for (char request = 0; read(link, &request, 1) == 1; alarm(0)) {
      allow_time(timeouts_to_poll * timeout);
      tell(link, measurements_message(instrument.poll()));
    }
  } catch (const std::exception& error) {
    tell(link, error_message(error));
  }
  allow_time(timeouts_to_open * timeout);
  instrument.restore();
}

/// This process and its group are killed with the recorder. The driver must outlive that to restore the
/// meter's settings, so it runs in a child that leaves the group, and ends only when the socket closes.
int serve_from_child(Instrument& instrument, int link, Nanoseconds timeout) {
  block_signals({SIGINT, SIGTERM, SIGHUP, SIGPIPE});
  if (const pid_t driver = fork(); driver != 0) {
    close(link);
    int status = 0;
    return driver > 0 && waitpid(driver, &status, 0) == driver && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  setsid();
  serve(instrument, link, timeout);
  return EXIT_SUCCESS;
}

int run_driver(const std::vector<std::string>& arguments) {
  const auto link = static_cast<int>(parse_integer(arguments[3], 0, std::numeric_limits<int>::max()));
  InstrumentSettings settings{split_source_url(arguments[1]),
                              Nanoseconds(parse_integer(arguments[2], 1, Nanoseconds(1h).count()))};
  settings.url.access = arguments[0] == "listen" ? MeterAccess::listen_only : MeterAccess::configure;
  std::unique_ptr<Instrument> instrument;
  try {
    instrument = make_instrument(settings);
  } catch (const std::exception& error) {
    tell(link, error_message(error));
    return EXIT_FAILURE;
  }
  if (arguments[0] == "check") {
    tell(link, description_message({}));
    return EXIT_SUCCESS;
  }
  return serve_from_child(*instrument, link, settings.timeout);
}

}  // namespace
}  // namespace wattbench

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "wattbench-meter reads meters such as redfish://HOST. wattbench starts it itself.\n";
    return 2;
  }
  try {
    return wattbench::run_driver({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
