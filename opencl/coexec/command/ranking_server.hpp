#pragma once

#include <mutex>
#include <thread>

#include "opencl/map/ranking/ranker.hpp"

namespace wattbench::coexec {

/// Answers the layer's requests for rankings, one at a time, for as long as it exists.
class RankingServer {
 public:
  /// The busy processors are left out of every answer, unless that is all of them.
  RankingServer(const std::filesystem::path& socket, const Ranker& ranker, std::vector<bool> is_busy);

 private:
  [[nodiscard]] std::string answer(const std::string& request) const;

  const Ranker& ranker_;
  std::vector<bool> is_busy_;
  std::mutex one_at_a_time_;
  std::jthread thread_;
};

}  // namespace wattbench::coexec
