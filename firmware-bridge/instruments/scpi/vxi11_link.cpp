// VXI-11 carries an instrument's commands in remote procedure calls. liblxi is not used, because it lets an
// oversized reply overrun its caller's buffer.
#include <rpc/rpc.h>

#include <utility>
#include <vector>

#include "base/text/error.hpp"
#include "base/text/limits.hpp"
#include "firmware-bridge/instruments/scpi/scpi_link.hpp"

namespace wattbench {
namespace {

/// The arguments or the results of a call. Those that are used here are all some numbers, and then perhaps
/// some bytes.
struct RpcValues {
  std::vector<u_int> numbers;
  std::optional<std::string> bytes;
};

/// Encodes or decodes. To decode, `values` must have the expected shape, and room for the bytes.
bool_t transfer_rpc_values(XDR* stream, RpcValues* values) {
  for (u_int& number : values->numbers) {
    if (xdr_u_int(stream, &number) == 0) {
      return 0;
    }
  }
  if (!values->bytes) {
    return 1;
  }
  char* room = values->bytes->data();
  auto size = static_cast<u_int>(values->bytes->size());
  if (xdr_bytes(stream, &room, &size, size) == 0) {
    return 0;
  }
  values->bytes->resize(size);
  return 1;
}

class RpcClient {
 public:
  RpcClient(const Endpoint& server, rpcprog_t program, rpcvers_t version, Nanoseconds timeout)
      : socket_(connect_to_analyser(server, timeout)) {
    sockaddr_storage peer{};
    socklen_t size = sizeof peer;
    getpeername(socket_.get(), reinterpret_cast<sockaddr*>(&peer), &size);
    const netbuf address{size, size, &peer};
    client_.reset(clnt_vc_create(socket_.get(), &address, program, version, 0, 0));
    if (!client_) {
      throw Failure("the connection to the analyser was lost");
    }
  }

  /// `results` gives the shape of the results.
  RpcValues call(rpcproc_t procedure, RpcValues arguments, RpcValues results, Nanoseconds timeout) {
    const auto transfer = reinterpret_cast<xdrproc_t>(reinterpret_cast<void (*)()>(transfer_rpc_values));
    const timeval limit{static_cast<time_t>(timeout / 1s), static_cast<suseconds_t>(timeout % 1s / 1us)};
    switch (clnt_call(client_.get(), procedure, transfer, &arguments, transfer, &results, limit)) {
      case RPC_SUCCESS:
        return results;
      case RPC_TIMEDOUT:
        throw Failure("the analyser did not answer in time");
      case RPC_CANTSEND:
      case RPC_CANTRECV:
        throw Failure("the connection to the analyser was lost");
      default:
        throw Failure("the analyser sent a damaged or oversized VXI-11 reply");
    }
  }

 private:
  FileDescriptor socket_;
  std::unique_ptr<CLIENT, void (*)(CLIENT*)> client_{nullptr, [](CLIENT* client) { clnt_destroy(client); }};
};

constexpr rpcprog_t vxi11_program = 0x0607AF;

Endpoint find_vxi11_server(const Endpoint& port_mapper, Nanoseconds timeout) {
  const u_int port = RpcClient(port_mapper, PMAPPROG, PMAPVERS, timeout)
                         .call(PMAPPROC_GETPORT, {{vxi11_program, 1, IPPROTO_TCP, 0}}, {{0}}, timeout)
                         .numbers[0];
  if (port == 0 || port > 65535) {
    throw Failure("{} has no VXI-11 server", port_mapper.host);
  }
  return {port_mapper.host, static_cast<std::uint16_t>(port)};
}

/// The first result of each call is an error code.
class Vxi11Link final : public ScpiLink {
 public:
  Vxi11Link(const Endpoint& port_mapper, Nanoseconds timeout)
      : timeout_(timeout), client_(find_vxi11_server(port_mapper, timeout), vxi11_program, 1, timeout) {
    // The arguments are a number for this client, that it wants no lock, and the instrument's usual name.
    link_ = checked(client_.call(create_link, {{1, 0, 0}, "inst0"}, {{0, 0, 0, 0}}, timeout_)).numbers[1];
  }

  void write(std::string_view bytes) override {
    constexpr u_int ends_message = 8;
    checked(client_.call(device_write, {{link_, milliseconds(timeout_), 0, ends_message}, std::string(bytes)},
                         {{0, 0}}, timeout_));
  }

  std::optional<std::string> read(Nanoseconds timeout) override {
    constexpr u_int has_timed_out = 15;
    constexpr u_int message_has_ended = 4;
    constexpr u_int most_bytes = limits::serial_line_bytes;
    // The instrument keeps the time itself, and then needs a little more to say that it has run out.
    const RpcValues results = client_.call(device_read, {{link_, most_bytes, milliseconds(timeout), 0, 0, 0}},
                                           {{0, 0}, std::string(most_bytes, '\0')}, timeout + 500ms);
    if (results.numbers[0] == has_timed_out) {
      return std::nullopt;
    }
    const bool lacks_newline =
        (results.numbers[1] & message_has_ended) != 0 && !results.bytes->ends_with('\n');
    return *checked(results).bytes + (lacks_newline ? "\n" : "");
  }

 private:
  // Closing the connection destroys the link, so that procedure is not needed.
  static constexpr rpcproc_t create_link = 10;
  static constexpr rpcproc_t device_write = 11;
  static constexpr rpcproc_t device_read = 12;

  static u_int milliseconds(Nanoseconds time) { return static_cast<u_int>(time / 1ms); }

  static RpcValues checked(RpcValues results) {
    if (results.numbers[0] != 0) {
      throw Failure("the analyser answered with VXI-11 error {}; another program may be using it",
                    results.numbers[0]);
    }
    return results;
  }

  Nanoseconds timeout_;
  RpcClient client_;
  u_int link_ = 0;
};

}  // namespace

std::unique_ptr<ScpiLink> open_vxi11_link(const Endpoint& port_mapper, Nanoseconds timeout) {
  return std::make_unique<Vxi11Link>(port_mapper, timeout);
}

}  // namespace wattbench
