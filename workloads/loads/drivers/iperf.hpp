#pragma once

#include "workloads/loads/driver.hpp"

namespace wattbench {

std::unique_ptr<LoadDriver> make_iperf_to_peer(const LoadName& name, const Site& site);
std::unique_ptr<LoadDriver> make_iperf_loopback(const LoadName& name, const Site& site);

/// A TCP port on 127.0.0.1 that is free now.
std::uint16_t free_loopback_port();

}  // namespace wattbench
