#include "firmware-bridge/mqtt/broker.hpp"

#include <mqtt/async_client.h>

#include <deque>

#include "base/config/secret.hpp"
#include "base/net/sockets.hpp"
#include "base/os/identity.hpp"
#include "base/text/text.hpp"
#include "base/text/time.hpp"
#include "domain/meter/diagnosis.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t mqtt_port = 1883;
constexpr std::uint16_t mqtts_port = 8883;

void await(const mqtt::token_ptr& token, const std::stop_token& stop) {
  while (!token->wait_for(100ms)) {
    if (stop.stop_requested()) {
      throw Stopped();
    }
  }
}

}  // namespace

struct Broker::Client : mqtt::async_client {
  using mqtt::async_client::async_client;

  std::deque<mqtt::delivery_token_ptr> unconfirmed;
};

Broker::Broker(const SourceUrl& url, Handlers handlers, SettingReaders other_options)
    : handlers_(std::move(handlers)), uses_tls_(url.scheme == "mqtts") {
  const auto slash = url.target.find('/', 2);
  if (slash != std::string::npos) {
    topic_ = url.target.substr(slash + 1);
    topic_.erase(topic_.find_last_not_of("/#") + 1);
  }
  if ((url.scheme != "mqtt" && !uses_tls_) || !url.target.starts_with("//") ||
      (topic_.empty() && !url.target.ends_with("/#")) || topic_.find_first_of("#+") != std::string::npos) {
    throw InputError(
        "an MQTT address names a broker and a topic without wildcards, as in mqtt://HOST:1883/emon/NODE");
  }
  const std::string authority = url.target.substr(2, slash - 2);
  const auto at = authority.rfind('@');
  user_ = at == std::string::npos ? "" : authority.substr(0, at);
  address_ = parse_endpoint(authority.substr(at + 1), uses_tls_ ? mqtts_port : mqtt_port).text();
  const auto into = [](std::string& path) {
    return [&path](const Setting& file) { path = credential_path(file.text()); };
  };
  other_options["password_file"] = into(password_file_);
  other_options["ca_file"] = into(tls_.authority);
  other_options["cert_file"] = into(tls_.certificate);
  other_options["key_file"] = into(tls_.key);
  read_entries(url.options, other_options);
  if (!password_file_.empty() && user_.empty()) {
    throw InputError("a password needs a user, as in mqtt://USER@HOST/emon/NODE?password_file=FILE");
  }
  if (!uses_tls_ && !(tls_.authority + tls_.certificate + tls_.key).empty()) {
    throw InputError("certificates are for TLS; write mqtts:// in place of mqtt://");
  }
}

Broker::~Broker() {
  try {
    if (client_ && client_->is_connected()) {
      client_->disconnect()->wait_for(1s);
    }
  } catch (const mqtt::exception&) {  // NOLINT(bugprone-empty-catch): it is gone either way
  }
}

void Broker::require_topic() const {
  if (topic_.empty()) {
    throw InputError("name the topic to publish under, as in mqtt://HOST/emon/NODE");
  }
}

void Broker::load_credentials() {
  if (!password_file_.empty()) {
    const std::string text = read_credential(password_file_, "the broker's password");
    password_ = text.substr(0, text.find_first_of("\r\n"));
  }
  for (const std::string& file : {tls_.authority, tls_.certificate, tls_.key}) {
    if (!file.empty() &&
        read_credential(file, "the broker's certificate or key").find("-----BEGIN") == std::string::npos) {
      throw InputError("{} is not a certificate or key in PEM form", file);
    }
  }
}

void Broker::connect(const std::stop_token& stop) {
  mqtt::connect_options options;
  options.set_mqtt_version(MQTTVERSION_3_1_1);
  options.set_clean_session(true);
  options.set_keep_alive_interval(30s);
  options.set_connect_timeout(5s);
  if (!user_.empty()) {
    options.set_user_name(user_);
    options.set_password(password_);
  }
  if (uses_tls_) {
    // The first setting checks the chain, by default against the system's authorities. Only the second checks
    // the host's name.
    mqtt::ssl_options tls;
    tls.set_enable_server_cert_auth(true);
    tls.set_verify(true);
    tls.set_trust_store(tls_.authority);
    tls.set_key_store(tls_.certificate);
    tls.set_private_key(tls_.key);
    options.set_ssl(tls);
  }
  try {
    if (!client_) {
      // 23 characters is all that every broker must accept.
      client_ = std::make_unique<Client>((uses_tls_ ? "ssl://" : "tcp://") + address_,
                                         "wattbench-" + new_uuid().substr(24));
      if (handlers_.on_message) {
        client_->set_message_callback([this](const mqtt::const_message_ptr& message) {
          handlers_.on_message(message->get_topic(), message->get_payload(), message->is_retained());
        });
        client_->set_connection_lost_handler([this](const std::string& /*cause*/) { handlers_.on_loss(); });
      }
    }
    client_->unconfirmed.clear();
    if (!client_->is_connected()) {
      await(client_->connect(options), stop);
    }
  } catch (const mqtt::exception& error) {
    refuse_connection(error.get_return_code());
  }
}

void Broker::refuse_connection(int code) const {
  constexpr int bad_password = 4;
  constexpr int not_authorised = 5;
  if (code == bad_password || code == not_authorised) {
    throw MeterError("the broker at " + address_ + " refused the login",
                     "write mqtt://USER@HOST/TOPIC?password_file=FILE");
  }
  throw Failure(
      "the broker at {} cannot be reached{}", address_,
      uses_tls_
          ? ", or its certificate is not trusted for that name (a private authority needs ?ca_file=FILE)"
          : "");
}

void Broker::subscribe(const std::string& filter, const std::stop_token& stop, QualityOfService quality) {
  try {
    await(client_->subscribe(filter, static_cast<int>(quality)), stop);
  } catch (const mqtt::exception& error) {
    throw Failure("the broker at {} refused the subscription to {}: {}", address_, filter, error.what());
  }
}

void Broker::send(const std::string& topic, std::string_view payload) {
  try {
    client_->publish(topic, payload.data(), payload.size(), static_cast<int>(QualityOfService::at_most_once),
                     false);
  } catch (const mqtt::exception&) {
    throw Failure("the broker at {} was lost", address_);
  }
}

void Broker::publish(const std::string& topic, std::string_view payload, QualityOfService quality,
                     const std::stop_token& stop) {
  // Paho searches its list of unconfirmed messages, so a long one is slow. Mosquitto silently drops a message
  // at QoS 2 that comes while 20 are unfinished.
  await_confirmation(quality == QualityOfService::exactly_once ? 16 : 64, stop);
  try {
    client_->unconfirmed.push_back(
        client_->publish(topic, payload.data(), payload.size(), static_cast<int>(quality), false));
  } catch (const mqtt::exception&) {
    throw Failure("the broker at {} was lost", address_);
  }
}

std::size_t Broker::unconfirmed() {
  auto& tokens = client_->unconfirmed;
  try {
    while (!tokens.empty() && tokens.front()->try_wait()) {
      tokens.pop_front();
    }
  } catch (const mqtt::exception&) {  // NOLINT(bugprone-empty-catch): a message that failed stays unconfirmed
  }
  return tokens.size();
}

void Broker::await_confirmation(std::size_t most_left, const std::stop_token& stop) {
  try {
    while (unconfirmed() > most_left) {
      if (!client_->unconfirmed.front()->wait_for(100ms) && stop.stop_requested()) {
        throw Stopped();
      }
      if (!client_->is_connected()) {
        throw Failure("the broker at {} was lost", address_);
      }
    }
  } catch (const mqtt::exception&) {
    throw Failure("the broker at {} was lost", address_);
  }
}

}  // namespace wattbench
