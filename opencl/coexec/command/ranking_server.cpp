#include "opencl/coexec/command/ranking_server.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "base/net/sockets.hpp"
#include "base/text/text.hpp"
#include "opencl/coexec/ranking_request.hpp"
#include "report/terminal/console.hpp"

namespace wattbench::coexec {

RankingServer::RankingServer(const std::filesystem::path& socket, const Ranker& ranker,
                             std::vector<bool> is_busy)
    : ranker_(ranker), is_busy_(std::move(is_busy)), listener_(listen_on(socket)) {
  thread_ = std::jthread([this] {
    for (FileDescriptor link;
         (link = FileDescriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC))).is_open();) {
      send_message(link, answer(receive_message(link)));
    }
  });
}

RankingServer::~RankingServer() { shutdown(listener_.get(), SHUT_RDWR); }

std::string RankingServer::answer(const std::string& request) const {
  std::vector<std::size_t> sequence = ranker_.fixed_order();
  try {
    sequence = ranker_.rank(launch_from(request)).sequence;
  } catch (const std::exception& error) {
    say(fmt::format("warning: a kernel gets the processors' average order, since it could not be ranked: {}",
                    error.what()));
  }
  std::string places;
  for (const std::size_t place : sequence) {
    places += is_busy_[place] ? "" : fmt::format("{} ", place);
  }
  return places.empty() ? std::to_string(sequence.front()) : places;
}

}  // namespace wattbench::coexec
