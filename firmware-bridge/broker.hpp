#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "firmware-bridge/source_url.hpp"

namespace wattbench {

/// A connection to the broker in mqtt://[USER@]HOST[:PORT]/TOPIC[?password_file=FILE]. Paho's threads wake
/// several times a second, so they start only with `connect`.
class Broker {
 public:
  /// Both run on Paho's thread, so they must not wait on the broker.
  struct Handlers {
    std::function<void(std::string_view topic, std::string_view payload, bool retained)> on_message;
    std::function<void()> on_loss;
  };

  explicit Broker(const SourceUrl& url, Handlers handlers = {});
  ~Broker();

  [[nodiscard]] const std::string& topic() const { return topic_; }
  [[nodiscard]] std::string address() const { return address_; }

  /// Throws InputError if the password file cannot be read.
  void load_password();
  /// These three throw Failure, and the first two also Stopped.
  void connect(const std::stop_token& stop);
  void subscribe(const std::string& filter, const std::stop_token& stop);
  void publish(const std::string& topic, std::string_view payload);

 private:
  struct Client;

  Handlers handlers_;
  std::string address_;
  std::string topic_;
  std::string user_;
  std::string password_file_;
  std::string password_;
  std::unique_ptr<Client> client_;
};

}  // namespace wattbench
