#include "base/os/identity.hpp"

#include <sys/utsname.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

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

std::string derived_uuid(const std::string& earlier, std::string_view bytes) {
  const boost::uuids::name_generator_sha1 derive(earlier.empty() ? boost::uuids::uuid{}
                                                                 : boost::uuids::string_generator()(earlier));
  return to_string(derive(bytes.data(), bytes.size()));
}

}  // namespace wattbench
