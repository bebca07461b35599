#include "opencl/coexec/command/ranking_server.hpp"

#include <fmt/core.h>

#include <mutex>

#include "base/net/connection_server.hpp"
#include "base/net/sockets.hpp"
#include "opencl/coexec/messages.hpp"
#include "opencl/map/ranking/feature_extraction.hpp"
#include "report/terminal/console.hpp"

namespace wattbench::coexec {
namespace {

std::string ranking_for(const std::string& request, const LoadedModel& model,
                        const std::vector<bool>& is_busy) {
  std::vector<std::size_t> sequence = model.predictor.fixed_order();
  try {
    sequence = model.rank(extract_features(parse_launch_line(request))).sequence;
  } catch (const std::exception& error) {
    say(fmt::format("warning: a kernel gets the processors' average order, since it could not be ranked: {}",
                    error.what()));
  }
  std::string indices;
  for (const std::size_t index : sequence) {
    indices += is_busy[index] ? "" : fmt::format("{} ", index);
  }
  return indices.empty() ? std::to_string(sequence.front()) : indices;
}

}  // namespace

std::jthread serve_rankings(const std::filesystem::path& socket, const LoadedModel& model,
                            const std::vector<bool>& is_busy) {
  const auto serve = [&model, is_busy, mutex = std::make_shared<std::mutex>()](
                         int link, const std::stop_token& /*stop*/) {
    const std::string request = receive_message(link);
    const std::scoped_lock lock(*mutex);
    send_message(link, ranking_for(request, model, is_busy));
  };
  constexpr std::size_t most_waiting_launches = 900;
  return serve_connections(listen_on(socket), {serve, most_waiting_launches});
}

}  // namespace wattbench::coexec
