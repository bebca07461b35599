#pragma once

#include <cstdio>

#include "core/error.hpp"

namespace wattbench {

/// Throws Failure if anything that was printed so far could not be written. A failed flush empties the
/// buffer, so only the stream's error flag remembers an earlier failure.
inline void flush_standard_output() {
  if (std::fflush(stdout) != 0) {
    throw Failure("cannot write the output: {}", errno_text());
  }
  if (std::ferror(stdout) != 0) {
    throw Failure("cannot write the output, so some of it is missing");
  }
}

}  // namespace wattbench
