#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "firmware-bridge/decoders/source_url.hpp"

namespace wattbench {

enum class QualityOfService : std::uint8_t { at_most_once, at_least_once, exactly_once };

/// A connection to the broker in mqtt[s]://[USER@]HOST[:PORT]/TOPIC. Paho's threads wake several times a
/// second, so they start only with `connect`.
class Broker {
 public:
  /// Both handlers run on Paho's thread, so they must not wait for the broker.
  struct Handlers {
    std::function<void(std::string_view topic, std::string_view payload, bool retained)> on_message;
    std::function<void()> on_loss;
  };

  /// Reads the options for the login and for TLS, and hands the rest to `other_options`.
  explicit Broker(const SourceUrl& url, Handlers handlers = {}, SettingReaders other_options = {});
  ~Broker();

  /// The URL's topic. It is empty for /#, which means every topic.
  [[nodiscard]] const std::string& topic() const { return topic_; }
  [[nodiscard]] std::string address() const { return address_; }
  /// Throws InputError if there is no topic to publish under.
  void require_topic() const;

  /// Throws InputError if the password or a certificate cannot be read.
  void load_credentials();
  /// The methods from here on throw Failure. Those that take a stop token may also throw Stopped.
  void connect(const std::stop_token& stop);
  /// TCP already delivers in order, and a session keeps nothing, so acknowledgements would only delay a
  /// reader.
  void subscribe(const std::string& filter, const std::stop_token& stop,
                 QualityOfService quality = QualityOfService::at_most_once);
  /// Queues a message without waiting, so a handler may call this.
  void send(const std::string& topic, std::string_view payload);

  /// Queues a message, and waits only if many are unconfirmed. Only one thread may use the next three
  /// methods.
  void publish(const std::string& topic, std::string_view payload, QualityOfService quality,
               const std::stop_token& stop);
  /// How many of the latest messages published on this connection the broker has yet to confirm.
  std::size_t unconfirmed();
  void await_confirmation(std::size_t most_left, const std::stop_token& stop);

 private:
  struct Client;

  struct TlsFiles {
    std::string authority;
    std::string certificate;
    std::string key;
  };

  [[noreturn]] void refuse_connection(int code) const;

  Handlers handlers_;
  std::string address_;
  std::string topic_;
  std::string user_;
  std::string password_file_;
  std::string password_;
  bool uses_tls_;
  TlsFiles tls_;
  std::unique_ptr<Client> client_;
};

}  // namespace wattbench
