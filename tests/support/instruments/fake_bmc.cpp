#include "tests/support/instruments/fake_bmc.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <initializer_list>
#include <memory>
#include <string_view>

namespace wattbench::test {
namespace {

constexpr std::string_view bmc_random = "0123456789abcdef";
constexpr std::string_view bmc_guid = "fedcba9876543210";
constexpr std::size_t aes_block = 16;

std::string bytes_of(std::initializer_list<int> values) {
  std::string bytes;
  for (const int value : values) {
    bytes += static_cast<char>(value);
  }
  return bytes;
}

std::string low_byte_first(std::size_t value, int count) {
  std::string bytes;
  for (; count > 0; --count, value /= 256) {
    bytes += static_cast<char>(value % 256);
  }
  return bytes;
}

int byte_at(const std::string& bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes.at(index));
}

const unsigned char* unsigned_bytes(const std::string& bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string hmac_sha1(const std::string& key, const std::string& text) {
  std::string code(20, '\0');
  HMAC(EVP_sha1(), key.data(), static_cast<int>(key.size()), unsigned_bytes(text), text.size(),
       reinterpret_cast<unsigned char*>(code.data()), nullptr);
  return code;
}

std::string aes_cbc(const std::string& key, const std::string& start, const std::string& text,
                    bool encrypts) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free);
  EVP_CipherInit(cipher.get(), EVP_aes_128_cbc(), unsigned_bytes(key), unsigned_bytes(start),
                 encrypts ? 1 : 0);
  EVP_CIPHER_CTX_set_padding(cipher.get(), 0);
  std::string result(text.size() + aes_block, '\0');
  int size = 0;
  EVP_CipherUpdate(cipher.get(), reinterpret_cast<unsigned char*>(result.data()), &size, unsigned_bytes(text),
                   static_cast<int>(text.size()));
  return result.substr(0, static_cast<std::size_t>(size));
}

std::string with_checksum(const std::string& bytes) {
  int sum = 0;
  for (const char byte : bytes) {
    sum -= byte;
  }
  return bytes + static_cast<char>(sum);
}

/// Wraps a payload of IPMI 2.0 that is sent before the session has keys.
std::string plain_packet(int type, const std::string& payload) {
  return bytes_of({6, type}) + std::string(8, '\0') + low_byte_first(payload.size(), 2) + payload;
}

}  // namespace

std::string FakeBmc::answer(const std::string& packet) {
  const std::lock_guard lock(mutex_);
  const std::string header = packet.substr(0, 4);
  // The first request has the format of IPMI 1.5.
  if (byte_at(packet, 4) == 0) {
    const std::string reply = answer_message(packet.substr(14));
    return header + std::string(9, '\0') + low_byte_first(reply.size(), 1) + reply;
  }
  const std::string payload = packet.substr(16, static_cast<std::size_t>(byte_at(packet, 14)));
  const std::string own_id = low_byte_first(session_number_, 4);
  switch (byte_at(packet, 5)) {
    case 0x00:
      return header + plain_packet(0x00, answer_message(payload));
    case 0x10:
      return header + plain_packet(0x11, open_session(payload));
    case 0x12:
      return header + plain_packet(0x13, challenge(payload));
    case 0x14:
      ++logins;
      return header +
             plain_packet(
                 0x15,
                 payload.substr(0, 4) + console_id_ +
                     hmac_sha1(session_key_, console_random_ + own_id + std::string(bmc_guid)).substr(0, 12));
    default:
      return packet.substr(6, 4) == own_id ? header + answer_in_session(payload) : "";
  }
}

std::string FakeBmc::open_session(const std::string& request) {
  console_id_ = request.substr(4, 4);
  return request.substr(0, 1) + bytes_of({0, 4, 0}) + console_id_ + low_byte_first(++session_number_, 4) +
         request.substr(8);
}

std::string FakeBmc::challenge(const std::string& request) {
  constexpr int unknown_user = 0x0D;
  if (request.substr(28) != "lab") {
    return request.substr(0, 1) + bytes_of({unknown_user, 0, 0}) + console_id_;
  }
  // ipmitool sees from this reply that the passwords differ, and then sends nothing more.
  refusals += has_other_password ? 1 : 0;
  const std::string password = has_other_password ? "changed" : "s3cret";
  const std::string role_and_user = request.substr(24, 1) + request.substr(27);
  const std::string random_and_guid = std::string(bmc_random).append(bmc_guid);
  console_random_ = request.substr(8, 16);
  session_key_ = hmac_sha1(password, console_random_ + std::string(bmc_random) + role_and_user);
  return request.substr(0, 1) + bytes_of({0, 0, 0}) + console_id_ + random_and_guid +
         hmac_sha1(password,
                   console_id_ + request.substr(4, 4) + console_random_ + random_and_guid + role_and_user);
}

std::string FakeBmc::answer_in_session(const std::string& payload) {
  const std::string cipher_key = hmac_sha1(session_key_, std::string(20, '\2'));
  const std::string start = payload.substr(0, aes_block);
  std::string message = aes_cbc(cipher_key, start, payload.substr(aes_block), false);
  message.resize(message.size() - 1 - static_cast<std::size_t>(message.back()));

  std::string reply = answer_message(message);
  int padding = 0;
  while ((reply.size() + 1) % aes_block != 0) {
    reply += static_cast<char>(++padding);
  }
  const std::string encrypted = start + aes_cbc(cipher_key, start, reply + static_cast<char>(padding), true);
  const std::string packet = bytes_of({6, 0xC0}) + console_id_ + low_byte_first(++sequence_, 4) +
                             low_byte_first(encrypted.size(), 2) + encrypted + bytes_of({0xFF, 0xFF, 2, 7});
  return packet + hmac_sha1(hmac_sha1(session_key_, std::string(20, '\1')), packet).substr(0, 12);
}

/// A message has two addresses, a network function, a sequence number, a command, data and two checksums.
std::string FakeBmc::answer_message(const std::string& message) {
  const int function = byte_at(message, 1) / 4;
  const int request = function * 256 + byte_at(message, 5);
  requests_.insert(request);
  return with_checksum(message.substr(3, 1) + static_cast<char>((function + 1) * 4)) +
         with_checksum(message.substr(0, 1) + message.substr(4, 2) +
                       result_of(request, message.substr(6, message.size() - 7)));
}

std::string FakeBmc::result_of(int request, const std::string& data) {
  constexpr int invalid_command = 0xC1;
  switch (request) {
    case 0x0601:  // Get Device ID
      return bytes_of({0, 0x20, 1, 1, 0, 2, 0xBF, 0, 0, 0, 0, 0});
    case 0x0638:  // Get Channel Authentication Capabilities
      return bytes_of({0, 1, 0x80, 4, 2, 0, 0, 0, 0});
    case 0x063B:  // Set Session Privilege Level
      return bytes_of({0}) + data;
    case 0x063C:  // Close Session
      ++logouts;
      return bytes_of({0});
    case 0x0654:  // Get Channel Cipher Suites
      return bytes_of({0, 1, 0xC0, 3, 0x01, 0x41, 0x81});
    default:
      return request == 0x2C02 && data == bytes_of({0xDC, 1, 0, 0}) ? power_reply_
                                                                    : bytes_of({invalid_command});
  }
}

void FakeBmc::set_power_reply(const std::string& bytes) {
  const std::lock_guard lock(mutex_);
  power_reply_ = bytes;
}

void FakeBmc::set_watts(std::uint16_t watts, bool is_measuring) {
  // The minimum, maximum and mean follow, and then a time and a period.
  set_power_reply(bytes_of({0, 0xDC}) + low_byte_first(watts, 2) + low_byte_first(11, 2) +
                  low_byte_first(900, 2) + low_byte_first(222, 2) + low_byte_first(1'800'000'000, 4) +
                  low_byte_first(1000, 4) + bytes_of({is_measuring ? 0x40 : 0}));
}

void FakeBmc::restart() {
  const std::lock_guard lock(mutex_);
  ++session_number_;
}

std::set<int> FakeBmc::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

}  // namespace wattbench::test
