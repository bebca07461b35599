#pragma once

#include <cstdint>

namespace wattbench::test {

/// Returns a loopback port for a test's server. No other test is given that port or the next one up, which a
/// peer also uses, until this process ends.
std::uint16_t reserved_port();

}  // namespace wattbench::test
