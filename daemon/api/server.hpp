#pragma once

#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "daemon/api/exchange.hpp"

namespace wattbench {

/// Serves a listening socket for as long as it exists, and never wakes without a client. It reads one request
/// from each connection, within the limits, and has the handler answer it. Every error is answered with
/// {"error": "..."}.
class HttpServer {
 public:
  HttpServer(FileDescriptor listener, HttpHandler handler, Notice notice);

 private:
  std::jthread acceptor_;
};

}  // namespace wattbench
