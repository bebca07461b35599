#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/net/sockets.hpp"
#include "base/text/time.hpp"

namespace wattbench {

struct SnmpLogin {
  /// With a user, the session speaks version 3. Without one, it speaks version 2c, and sends the community.
  std::string user;
  std::string community;
  /// Without a password, messages are not authenticated. Without a privacy password, they are not encrypted.
  std::string password;
  std::string privacy_password;
  /// These are the names that Net-SNMP's own tools take.
  std::string authentication = "SHA";
  std::string cipher = "AES";
};

bool is_snmp_authentication(const std::string& name);
bool is_snmp_cipher(const std::string& name);

/// A session with one SNMP agent. It sends only GET requests, so it can never switch an outlet.
class SnmpSession {
 public:
  SnmpSession(const Endpoint& agent, SnmpLogin login, Nanoseconds timeout);

  /// Returns the number at each of these dotted OIDs, or nothing for one that the agent does not have.
  /// Throws LoginRefused or Failure.
  [[nodiscard]] std::vector<std::optional<double>> get(const std::vector<std::string>& oids) const;

 private:
  [[noreturn]] void explain(int error) const;

  std::string agent_;
  bool has_user_;
  Nanoseconds timeout_;
  std::shared_ptr<void> handle_;
};

}  // namespace wattbench
