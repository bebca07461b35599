#include "workloads/peer/peer_limit.hpp"

#include <cmath>

#include "base/text/quantity.hpp"

namespace wattbench {
namespace {

/// The share of a link that is left after the headers of Ethernet, IP and TCP, with frames of 1,500 bytes.
constexpr double payload_share = 0.94;
/// A link or a core that is at least this busy is the bottleneck.
constexpr double saturated_share = 0.8;
/// A paced load that reaches less than this share of its rate was limited by something.
constexpr double held_share = 0.9;

std::string rate_text(double bits_per_s) { return format_rate({bits_per_s, RateUnit::bits_per_second}); }

}  // namespace

std::optional<std::string> limit_of_peer(const PeerRun& run) {
  const LoadReport& report = run.report;
  const double wanted = run.asked_bits_per_s.value_or(HUGE_VAL);
  const double own_link = run.path.own_link_bits_per_s.value_or(HUGE_VAL);
  // A sender's buffer hides a slight shortfall in a short trial, so here the rate asked for decides.
  if (const auto link = run.path.peer_link_bits_per_s;
      link && *link < own_link && wanted > payload_share * *link && report.rate > saturated_share * *link) {
    return "the peer's link of " + rate_text(*link);
  }
  if (report.rate >= held_share * wanted || report.rate > saturated_share * own_link) {
    return std::nullopt;
  }
  if (run.peer_cpu_time.value_or(0s) > saturated_share * report.elapsed) {
    return "the peer's processor";
  }
  if (run.was_alone && run.path.own_link_bits_per_s && report.cpu_time < saturated_share * report.elapsed) {
    return fmt::format(
        "the peer or the network on the way, since neither this machine's link of {} nor its processor was "
        "full",
        rate_text(own_link));
  }
  return std::nullopt;
}

}  // namespace wattbench
