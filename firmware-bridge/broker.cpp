#include "firmware-bridge/broker.hpp"

#include <mqtt/async_client.h>

#include <cstdlib>

#include "core/endpoint.hpp"
#include "core/identity.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace wattbench {
namespace {

constexpr std::uint16_t mqtt_port = 1883;
/// TCP already delivers in order, and a session keeps nothing, so acknowledgements would only add delay.
constexpr int quality_of_service = 0;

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
};

Broker::Broker(const SourceUrl& url, Handlers handlers) : handlers_(std::move(handlers)) {
  const auto slash = url.target.find('/', 2);
  if (slash != std::string::npos) {
    topic_ = url.target.substr(slash + 1);
    topic_.erase(topic_.find_last_not_of("/#") + 1);
  }
  if (url.scheme != "mqtt" || !url.target.starts_with("//") || topic_.empty() ||
      topic_.find_first_of("#+") != std::string::npos) {
    throw InputError("an MQTT address names a broker and one node's topic, as in mqtt://HOST:1883/emon/NODE");
  }
  const std::string authority = url.target.substr(2, slash - 2);
  const auto at = authority.rfind('@');
  user_ = at == std::string::npos ? "" : authority.substr(0, at);
  address_ = parse_endpoint(authority.substr(at + 1), mqtt_port).text();
  read_entries(url.options,
               {{"password_file", [this](const Setting& file) { password_file_ = file.text(); }}});
  if (!password_file_.empty() && user_.empty()) {
    throw InputError("a password needs a user, as in mqtt://USER@HOST/emon/NODE?password_file=FILE");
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

void Broker::load_password() {
  if (password_file_.empty()) {
    return;
  }
  // Under systemd, a bare name is a credential.
  const char* credentials = secure_getenv("CREDENTIALS_DIRECTORY");
  const auto file = std::filesystem::path(credentials != nullptr ? credentials : "") / password_file_;
  const auto text = read_text(file);
  if (!text) {
    throw InputError("cannot read the broker's password from {}: {}", file.string(), errno_text());
  }
  password_ = text->substr(0, text->find_first_of("\r\n"));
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
  try {
    if (!client_) {
      // 23 characters is all that every broker must accept.
      client_ = std::make_unique<Client>("tcp://" + address_, "wattbench-" + new_uuid().substr(24));
      if (handlers_.on_message) {
        client_->set_message_callback([this](const mqtt::const_message_ptr& message) {
          handlers_.on_message(message->get_topic(), message->get_payload(), message->is_retained());
        });
        client_->set_connection_lost_handler([this](const std::string& /*cause*/) { handlers_.on_loss(); });
      }
    }
    if (!client_->is_connected()) {
      await(client_->connect(options), stop);
    }
  } catch (const mqtt::exception& error) {
    constexpr int bad_password = 4;
    constexpr int not_authorised = 5;
    if (error.get_return_code() == bad_password || error.get_return_code() == not_authorised) {
      throw Failure("the broker at {} refused the login; write mqtt://USER@HOST/TOPIC?password_file=FILE",
                    address_);
    }
    throw Failure("the broker at {} cannot be reached", address_);
  }
}

void Broker::subscribe(const std::string& filter, const std::stop_token& stop) {
  try {
    await(client_->subscribe(filter, quality_of_service), stop);
  } catch (const mqtt::exception& error) {
    throw Failure("the broker at {} refused the subscription to {}: {}", address_, filter, error.what());
  }
}

void Broker::publish(const std::string& topic, std::string_view payload) {
  try {
    client_->publish(topic, payload.data(), payload.size(), quality_of_service, false);
  } catch (const mqtt::exception&) {
    throw Failure("the broker at {} was lost", address_);
  }
}

}  // namespace wattbench
