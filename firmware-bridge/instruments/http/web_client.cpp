#include "firmware-bridge/instruments/http/web_client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "base/text/limits.hpp"
#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/http/json_fields.hpp"
#include "firmware-bridge/decoders/mqtt/json_payload.hpp"

namespace wattbench {

/// The SHA-256 fingerprints of certificates, in lower-case hexadecimal.
struct Fingerprints {
  std::string pinned;
  std::string seen;
};

namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

/// A pinned certificate takes the place of the chain of trust.
int verify_certificate(X509_STORE_CTX* store, void* data) {
  Fingerprints& fingerprints = *static_cast<Fingerprints*>(data);
  std::array<unsigned char, 32> digest{};
  const bool has_digest =
      X509_digest(X509_STORE_CTX_get0_cert(store), EVP_sha256(), digest.data(), nullptr) == 1;
  fingerprints.seen = fmt::format("{:02x}", fmt::join(digest, ""));
  if (fingerprints.pinned.empty()) {
    return X509_verify_cert(store);
  }
  const bool is_pinned = has_digest && fingerprints.seen == fingerprints.pinned;
  X509_STORE_CTX_set_error(store, is_pinned ? X509_V_OK : X509_V_ERR_CERT_REJECTED);
  return is_pinned ? 1 : 0;
}

CURLcode prepare_tls(CURL* /*curl*/, void* context, void* fingerprints) {
  SSL_CTX_set_cert_verify_callback(static_cast<SSL_CTX*>(context), verify_certificate, fingerprints);
  return CURLE_OK;
}

std::size_t append_to_reply(char* bytes, std::size_t /*size*/, std::size_t count, void* data) {
  std::string& reply = *static_cast<std::string*>(data);
  reply.append(bytes, count);
  return reply.size() > limits::document_bytes ? 0 : count;
}

std::string checked_fingerprint(const Setting& option) {
  std::string digits = to_lower(option.text());
  digits.erase(0, digits.starts_with("sha256:") ? std::string_view("sha256:").size() : 0);
  std::erase_if(digits, [](char letter) { return letter == ':' || letter == ' '; });
  if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    option.refuse("write the 64 hexadecimal digits of the certificate's SHA-256 fingerprint");
  }
  return digits;
}

}  // namespace

struct WebClient::Transfer {
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{nullptr, curl_easy_cleanup};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error{};
  std::string origin;
  std::string reply;
  Fingerprints fingerprints;

  template <typename Value>
  void set(CURLoption option, Value value) const {
    if (const CURLcode code = curl_easy_setopt(curl.get(), option, value); code != CURLE_OK) {
      throw Failure("libcurl refuses its option {}: {}", static_cast<int>(option), curl_easy_strerror(code));
    }
  }
};

WebClient::WebClient(const InstrumentSettings& settings, bool uses_tls, std::uint16_t default_port)
    : address_(address_of(settings.url, default_port)),
      uses_tls_(uses_tls),
      timeout_(settings.timeout),
      transfer_(std::make_unique<Transfer>()) {
  transfer_->origin = fmt::format("{}://{}", uses_tls ? "https" : "http", address_.endpoint.text());
}

WebClient::~WebClient() = default;

SettingReaders WebClient::readers() {
  SettingReaders readers{
      {"ca_file", [this](const Setting& file) { authority_file_ = credential_path(file.text()); }},
      {"fingerprint",
       [this](const Setting& digits) { transfer_->fingerprints.pinned = checked_fingerprint(digits); }}};
  readers.merge(password_.readers());
  readers.merge(token_.readers());
  return readers;
}

void WebClient::check_options(const std::string& usual_user) {
  if (!address_.user.empty() && !password_.is_given()) {
    throw InputError("a user needs a password; add the option password_file=FILE or password_env=VARIABLE");
  }
  address_.user = address_.user.empty() ? usual_user : url_unescaped(address_.user);
  if (password_.is_given() && (address_.user.empty() || token_.is_given())) {
    throw InputError("a password needs a user, as in USER@HOST, and no token");
  }
  if (!uses_tls_ && !(authority_file_ + transfer_->fingerprints.pinned).empty()) {
    throw InputError("ca_file and fingerprint are for TLS, which this source does not use");
  }
}

void WebClient::open() {
  Transfer& transfer = *transfer_;
  transfer.curl.reset(curl_easy_init());
  transfer.headers.reset(curl_slist_append(nullptr, "Accept: application/json, */*"));
  transfer.set(CURLOPT_HTTPHEADER, transfer.headers.get());
  transfer.set(CURLOPT_USERAGENT, "wattbench/" WATTBENCH_VERSION);
  transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout_ / 1ms));
  transfer.set(CURLOPT_ERRORBUFFER, transfer.error.data());
  transfer.set(CURLOPT_WRITEFUNCTION, append_to_reply);
  transfer.set(CURLOPT_WRITEDATA, &transfer.reply);
  if (uses_tls_) {
    transfer.set(CURLOPT_SSL_CTX_FUNCTION, prepare_tls);
    transfer.set(CURLOPT_SSL_CTX_DATA, &transfer.fingerprints);
    // A BMC's own certificate seldom has the name that it is reached by.
    transfer.set(CURLOPT_SSL_VERIFYHOST, transfer.fingerprints.pinned.empty() ? 2L : 0L);
  }
  if (!authority_file_.empty()) {
    if (read_credential(authority_file_, "the certificate").find("-----BEGIN") == std::string::npos) {
      throw InputError("{} is not a certificate in PEM form", authority_file_);
    }
    transfer.set(CURLOPT_CAINFO, authority_file_.c_str());
  }
  if (token_.is_given()) {
    transfer.set(CURLOPT_XOAUTH2_BEARER, token_.read().c_str());
    transfer.set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  }
}

void WebClient::log_in_by(Login login) {
  if (password_.is_given()) {
    transfer_->set(CURLOPT_USERNAME, address_.user.c_str());
    transfer_->set(CURLOPT_PASSWORD, password_.read().c_str());
    transfer_->set(CURLOPT_HTTPAUTH, login == Login::basic ? CURLAUTH_BASIC : CURLAUTH_DIGEST);
  }
}

long WebClient::request(const std::string& path) {
  Transfer& transfer = *transfer_;
  transfer.reply.clear();
  transfer.set(CURLOPT_URL, (transfer.origin + boost::replace_all_copy(path, " ", "%20")).c_str());
  if (const CURLcode code = curl_easy_perform(transfer.curl.get()); code != CURLE_OK) {
    fail_transfer(code);
  }
  long status = 0;
  curl_easy_getinfo(transfer.curl.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

void WebClient::fail_transfer(int code) const {
  const std::string host = address_.endpoint.text();
  const Fingerprints& fingerprints = transfer_->fingerprints;
  const std::string detail = printable(transfer_->error.data());
  if (transfer_->reply.size() > limits::document_bytes) {
    throw Failure("{} sent a reply larger than the limit of 1 MiB", host);
  }
  if (code == CURLE_OPERATION_TIMEDOUT) {
    throw Failure("{} did not answer within {}", host, format_duration(timeout_));
  }
  if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST) {
    throw MeterError(
        fmt::format("{} cannot be reached: {}", host, curl_easy_strerror(static_cast<CURLcode>(code))),
        "check the address, and that the meter is on");
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION && !fingerprints.pinned.empty()) {
    throw MeterError(fmt::format("the certificate of {} is not the pinned one; its fingerprint is {}", host,
                                 fingerprints.seen),
                     "change the option only if you know that the certificate was replaced");
  }
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    throw MeterError(
        fmt::format("the certificate of {} is not trusted ({})", host, detail),
        fmt::format("give its authority with the option ca_file=FILE or, if the device itself shows this "
                    "SHA-256 fingerprint, add the option fingerprint={}",
                    fingerprints.seen));
  }
  throw Failure("the connection to {} failed: {}", host, detail);
}

void WebClient::refuse_login() const {
  const std::string host = address_.endpoint.text();
  if (password_.is_given() || token_.is_given()) {
    throw LoginRefused(host + " refused the login",
                       token_.is_given() ? "check the token" : "check the user's name, password and rights");
  }
  throw LoginRefused(host + " asks for a login", "write USER@HOST, and add the option password_file=FILE");
}

Json WebClient::get(const std::string& path) {
  const std::string host = address_.endpoint.text();
  const std::string shown = printable(path.substr(0, path.find('?')));
  long status = request(path);
  const char* target = nullptr;
  curl_easy_getinfo(transfer_->curl.get(), CURLINFO_REDIRECT_URL, &target);
  if (target != nullptr && std::string_view(target).ends_with(path + "/")) {
    status = request(path + "/");
  }
  if (status == 401 || status == 403) {
    refuse_login();
  }
  if (status / 100 == 3) {
    throw MeterError(fmt::format("{} redirects {} elsewhere, and wattbench follows no redirect", host, shown),
                     "name the final address, with TLS if the device demands it");
  }
  if (status == 404) {
    throw NotFound("{} has nothing at {}", host, shown);
  }
  Json json = parse_payload(transfer_->reply);
  if (status == 400 || status == 422) {
    throw BadRequest("{} refused the request for {} with status {}: {:.300}", host, shown, status,
                     printable(string_at(json, "/error")));
  }
  if (status != 200) {
    throw Failure("{} answered the request for {} with status {}", host, shown, status);
  }
  if (json.is_discarded()) {
    throw Failure("{} sent a reply that is not JSON", host);
  }
  return json;
}

std::string url_escaped(const std::string& text) {
  return CurlText(curl_easy_escape(nullptr, text.c_str(), 0), curl_free).get();
}

std::string url_unescaped(const std::string& text) {
  return CurlText(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free).get();
}

}  // namespace wattbench
