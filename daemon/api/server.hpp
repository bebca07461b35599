#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "base/os/file_descriptor.hpp"
#include "base/text/error.hpp"
#include "daemon/api/messages/exchange.hpp"

namespace wattbench {

/// Serves a listening socket for as long as it exists. With no client it never wakes.
class HttpServer {
 public:
  HttpServer(FileDescriptor listener, HttpHandler handler, Notice notice);

 private:
  struct Client {
    FileDescriptor socket;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  void accept_until_stopped(const std::stop_token& stop);
  void admit(std::list<Client>& clients);
  void wake() const;

  FileDescriptor listener_;
  FileDescriptor waker_;
  HttpHandler handler_;
  Notice notice_;
  std::jthread acceptor_;
};

}  // namespace wattbench
