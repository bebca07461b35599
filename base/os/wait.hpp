#pragma once

#include <stop_token>

#include "base/text/time.hpp"

namespace wattbench {

/// Sleeps for the duration, or throws Stopped as soon as a stop is requested.
void sleep_for(Nanoseconds duration, const std::stop_token& stop);

/// Sleeps for the duration, or returns false as soon as a stop is requested.
bool try_sleep_for(Nanoseconds duration, const std::stop_token& stop);

}  // namespace wattbench
