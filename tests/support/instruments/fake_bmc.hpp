#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>

namespace wattbench::test {

/// Plays a BMC for the real ipmitool. It speaks IPMI 2.0 with cipher suite 3, which signs messages with
/// HMAC-SHA1 and encrypts them with AES. Its user is "lab", and its password is "s3cret".
class FakeBmc {
 public:
  /// Returns the reply to one datagram.
  std::string answer(const std::string& packet);
  /// Sets the completion code and the data with which Get Power Reading is answered.
  void set_power_reply(const std::string& bytes);
  void set_watts(std::uint16_t watts, bool is_measuring = true);
  /// Forgets its session, as a BMC does when it restarts.
  void restart();
  /// Returns each request so far, as its network function times 256 plus its command.
  [[nodiscard]] std::set<int> requests() const;

  std::atomic<bool> has_other_password = false;
  std::atomic<int> logins = 0;
  std::atomic<int> refusals = 0;
  std::atomic<int> logouts = 0;

 private:
  std::string open_session(const std::string& request);
  std::string challenge(const std::string& request);
  std::string answer_in_session(const std::string& payload);
  std::string answer_message(const std::string& message);
  std::string result_of(int request, const std::string& data);

  mutable std::mutex mutex_;
  std::string power_reply_;
  std::set<int> requests_;
  std::uint32_t session_number_ = 1;
  std::uint32_t sequence_ = 0;
  std::string console_id_;
  std::string console_random_;
  /// The other keys are derived from this one.
  std::string session_key_;
};

}  // namespace wattbench::test
