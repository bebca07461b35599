// Usage: under-unit UNIT_FILE PROGRAM [ARGUMENT...]
//
// Runs a program under the unit's RestrictAddressFamilies= and SystemCallFilter= settings, with the seccomp
// filters that systemd would install for them. It needs neither root nor a running systemd.
#include <seccomp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <set>

#include "base/os/child_process.hpp"
#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench::test {
namespace {

using Filter = std::unique_ptr<void, decltype(&seccomp_release)>;

void check_seccomp(int result) {
  if (result < 0) {
    throw Failure("cannot make the filter: {}", errno_text(-result));
  }
}

/// The value of each line that sets the key, in order.
std::vector<std::string> values_in(const std::string& unit, const std::string& key) {
  std::vector<std::string> values;
  for (const std::string& line : split(unit, '\n')) {
    if (line.starts_with(key + "=")) {
      values.push_back(line.substr(key.size() + 1));
    }
  }
  if (values.empty()) {
    throw Failure("the unit has no {}=", key);
  }
  return values;
}

/// Expands a group such as @system-service, which may contain other groups.
std::set<std::string> calls_in(const std::string& name) {
  if (!name.starts_with('@')) {
    return {name};
  }
  ChildProcess listing(find_program("systemd-analyze", "systemd"), {"syscall-filter", "--no-pager", name});
  listing.await_exit(1min);
  if (!listing.has_succeeded()) {
    throw Failure("cannot expand {}: {}", name, listing.errors());
  }
  std::set<std::string> calls;
  for (const std::string& line : split(listing.output(), '\n')) {
    if (const std::string member(trim(line)); !member.empty() && member != name && !member.starts_with('#')) {
      calls.merge(calls_in(member));
    }
  }
  return calls;
}

/// The first line allows calls, and a later one that starts with ~ takes some away again.
std::set<std::string> allowed_calls(const std::string& unit) {
  std::set<std::string> allowed;
  for (const std::string& value : values_in(unit, "SystemCallFilter")) {
    const bool denies = value.starts_with('~');
    for (const std::string& name : split(value.substr(denies ? 1 : 0), ' ')) {
      std::set<std::string> calls = calls_in(name);
      if (denies) {
        std::erase_if(allowed, [&](const std::string& call) { return calls.contains(call); });
      } else {
        allowed.merge(calls);
      }
    }
  }
  return allowed;
}

void restrict_address_families(const std::string& unit) {
  const std::map<std::string, int> numbers{
      {"AF_UNIX", AF_UNIX}, {"AF_INET", AF_INET}, {"AF_INET6", AF_INET6}, {"AF_NETLINK", AF_NETLINK}};
  std::set<int> allowed;
  for (const std::string& value : values_in(unit, "RestrictAddressFamilies")) {
    for (const std::string& name : split(value, ' ')) {
      allowed.insert(numbers.at(name));
    }
  }
  const Filter filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  for (int family = 0; family < AF_MAX; ++family) {
    if (!allowed.contains(family)) {
      const scmp_arg_cmp is_family{.arg = 0, .op = SCMP_CMP_EQ, .datum_a = static_cast<scmp_datum_t>(family)};
      check_seccomp(seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket), 1,
                                           &is_family));
    }
  }
  check_seccomp(seccomp_load(filter.get()));
}

void restrict_system_calls(const std::string& unit) {
  if (values_in(unit, "SystemCallErrorNumber").back() != "EPERM") {
    throw Failure("only SystemCallErrorNumber=EPERM is supported");
  }
  const std::set<std::string> allowed = allowed_calls(unit);
  // A call that is newer than systemd's lists fails as unimplemented, so that the C library falls back.
  const Filter filter(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release);
  for (const std::string& call : calls_in("@known")) {
    // The lists also name the calls of other architectures.
    if (const int number = seccomp_syscall_resolve_name(call.c_str()); number >= 0) {
      const std::uint32_t action = allowed.contains(call) ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EPERM);
      check_seccomp(seccomp_rule_add_array(filter.get(), action, number, 0, nullptr));
    }
  }
  check_seccomp(seccomp_load(filter.get()));
}

}  // namespace
}  // namespace wattbench::test

int main(int argc, char** argv) {
  try {
    const auto unit = argc > 2 ? wattbench::read_text(argv[1]) : std::nullopt;
    if (!unit) {
      throw wattbench::Failure("name a unit file and a program");
    }
    wattbench::test::restrict_address_families(*unit);
    wattbench::test::restrict_system_calls(*unit);
    execvp(argv[2], argv + 2);
    throw wattbench::Failure("cannot run {}: {}", argv[2], wattbench::errno_text());
  } catch (const std::exception& error) {
    std::cerr << "under-unit: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
