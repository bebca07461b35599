#include "opencl/coexec/command/ranking_server.hpp"

#include <fmt/core.h>

#include "base/net/connection_server.hpp"
#include "base/net/sockets.hpp"
#include "base/text/text.hpp"
#include "opencl/coexec/ranking_request.hpp"
#include "report/terminal/console.hpp"

namespace wattbench::coexec {

RankingServer::RankingServer(const std::filesystem::path& socket, const Ranker& ranker,
                             std::vector<bool> is_busy)
    : ranker_(ranker), is_busy_(std::move(is_busy)) {
  const auto serve = [this](int link, const std::stop_token& /*stop*/) {
    const std::string request = receive_message(link);
    const std::scoped_lock lock(one_at_a_time_);
    send_message(link, answer(request));
  };
  constexpr std::size_t most_waiting_launches = 900;
  thread_ = serve_connections(listen_on(socket), {serve, most_waiting_launches});
}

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
