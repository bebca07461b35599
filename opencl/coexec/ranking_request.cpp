#include "opencl/coexec/ranking_request.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace wattbench::coexec {

void send_message(int link, std::string_view message) {
  ssize_t sent = 0;
  while (!message.empty() &&
         (sent = TEMP_FAILURE_RETRY(send(link, message.data(), message.size(), MSG_NOSIGNAL))) > 0) {
    message.remove_prefix(static_cast<std::size_t>(sent));
  }
  shutdown(link, SHUT_WR);
}

std::string receive_message(int link) {
  std::string message;
  std::array<char, 4096> piece{};
  for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(recv(link, piece.data(), piece.size(), 0))) > 0;) {
    message.append(piece.data(), static_cast<std::size_t>(got));
  }
  return message;
}

}  // namespace wattbench::coexec
