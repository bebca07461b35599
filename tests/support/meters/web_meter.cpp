#include "tests/support/meters/web_meter.hpp"

#include <fmt/core.h>

#include <array>

#include "base/net/connection_server.hpp"
#include "base/net/sockets.hpp"
#include "base/os/wait.hpp"
#include "base/text/text.hpp"
#include "tests/support/ports.hpp"

namespace wattbench::test {
namespace {

std::optional<WebRequest> receive_web_request(int socket) {
  std::string head;
  while (!head.ends_with("\r\n\r\n")) {
    std::array<char, 1024> buffer{};
    const ssize_t count = recv(socket, buffer.data(), buffer.size(), 0);
    if (count <= 0) {
      return std::nullopt;
    }
    head.append(buffer.data(), static_cast<std::size_t>(count));
  }
  const Words words = split(head, ' ');
  return WebRequest{words.at(0), words.at(1), field_of(head, "Authorization").value_or("")};
}

}  // namespace

WebMeter::WebMeter(Answer answer) : answer_(std::move(answer)), port_(reserved_port()) { listen(); }

std::string WebMeter::host() const { return fmt::format("127.0.0.1:{}", port_); }

void WebMeter::listen() {
  server_ = serve_connections(listen_on(Endpoint{"127.0.0.1", port_}),
                              {[this](int socket, const std::stop_token& stop) { serve(socket, stop); }, 64});
}

void WebMeter::set_fault(MeterFault fault) {
  const MeterFault before = fault_.exchange(fault);
  if (fault == MeterFault::restarting) {
    server_ = {};
  } else if (before == MeterFault::restarting) {
    listen();
  }
}

std::vector<WebRequest> WebMeter::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void WebMeter::serve(int socket, const std::stop_token& stop) {
  while (const auto request = receive_web_request(socket)) {
    const WebReply reply = reply_to(*request, stop);
    if (stop.stop_requested()) {
      return;
    }
    const std::string text =
        fmt::format("HTTP/1.1 {} Status\r\nContent-Length: {}\r\n{}{}\r\n{}", reply.status, reply.body.size(),
                    reply.header, reply.header.empty() ? "" : "\r\n", reply.body);
    send(socket, text.data(), text.size(), MSG_NOSIGNAL);
  }
}

WebReply WebMeter::reply_to(const WebRequest& request, const std::stop_token& stop) {
  const MeterFault fault = fault_;
  if (fault == MeterFault::slow) {
    try_sleep_for(3s, stop);
  }
  while (fault_ == MeterFault::silent && try_sleep_for(20ms, stop)) {
  }
  const std::lock_guard lock(mutex_);
  requests_.push_back(request);
  WebReply reply = fault == MeterFault::wrong_password ? WebReply{"", 401} : answer_(request);
  if (fault == MeterFault::garbled) {
    reply.body = reply.body.substr(0, reply.body.size() / 2) + "\xff\x1b[2J";
  } else if (fault == MeterFault::oversized) {
    reply.body += std::string(2'000'000, ' ');
  }
  return reply;
}

WebMeter::Answer serve_documents(Json documents) {
  return [documents = std::move(documents)](const WebRequest& request) {
    return documents.contains(request.target) ? WebReply{documents[request.target].dump()}
                                              : WebReply{"", 404};
  };
}

WebMeter::Answer serve_redfish_power(std::function<double()> watts) {
  return [watts = std::move(watts), links = serve_documents(Json::parse(R"({
      "/redfish/v1/Chassis": {"Members": [{"@odata.id": "/redfish/v1/Chassis/1"}]},
      "/redfish/v1/Chassis/1": {"Power": {"@odata.id": "/redfish/v1/Chassis/1/Power"}}})"))](
             const WebRequest& request) {
    return request.target.ends_with("/Power")
               ? WebReply{fmt::format(R"({{"PowerControl": [{{"PowerConsumedWatts": {}}}]}})", watts())}
               : links(request);
  };
}

}  // namespace wattbench::test
