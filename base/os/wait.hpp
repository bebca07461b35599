#pragma once

#include <stop_token>

#include "base/text/time.hpp"

namespace wattbench {

/// Sleeps. Throws Stopped as soon as a stop is requested.
void sleep_for(Nanoseconds duration, const std::stop_token& stop);

/// Sleeps. False if a stop was requested.
bool rest_for(Nanoseconds duration, const std::stop_token& stop);

}  // namespace wattbench
