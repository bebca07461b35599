#include "core/identity.hpp"

#include <sys/utsname.h>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "core/error.hpp"
#include "core/text.hpp"

namespace wattbench {

ClockName this_clock() {
  utsname system{};
  uname(&system);
  const auto boot_id = read_text("/proc/sys/kernel/random/boot_id");
  if (!boot_id) {
    throw Failure("cannot read the boot id; is /proc mounted?");
  }
  return {system.nodename, std::string(trim(*boot_id))};
}

std::string new_uuid() { return to_string(boost::uuids::random_generator()()); }

}  // namespace wattbench
