#include "daemon/api/connection.hpp"

#include <array>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "base/net/socket_stream.hpp"
#include "base/text/json.hpp"
#include "base/text/limits.hpp"

namespace wattbench {
namespace {

namespace http = boost::beast::http;
using ErrorCode = SocketStream::ErrorCode;

constexpr unsigned http_1_1 = 11;
constexpr std::uint32_t most_header_bytes = 8192;
/// For a whole request, and for each piece of a reply.
constexpr Nanoseconds client_patience = 10s;

class Connection final : public Exchange {
 public:
  Connection(int socket, const Notice& notice) : socket_(socket), stream_(socket), notice_(notice) {}

  void read_request() {
    boost::beast::flat_buffer buffer(limits::document_bytes);
    http::request_parser<http::string_body> parser;
    parser.header_limit(most_header_bytes);
    parser.body_limit(limits::document_bytes);
    stream_.allow(client_patience);
    ErrorCode error;
    http::read_header(stream_, buffer, parser, error);
    if (!error && boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      http::write(stream_, http::response<http::empty_body>(http::status::continue_, http_1_1), error);
    }
    if (!error) {
      http::read(stream_, buffer, parser, error);
    }
    check_read(error);
    method = std::string(parser.get().method_string());
    target = std::string(parser.get().target());
    body = std::move(parser.get().body());
  }

  void reply(HttpStatus status, std::string_view type, std::string text) override {
    auto response = begin<http::string_body>(status, type);
    response.body() = std::move(text);
    response.prepare_payload();
    send_whole(response);
  }

  void reply_with_file(std::string_view type, const std::filesystem::path& file) override {
    http::file_body::value_type contents;
    ErrorCode error;
    contents.open(file.c_str(), boost::beast::file_mode::scan, error);
    if (error) {
      throw Failure("cannot read {}: {}", file.string(), error.message());
    }
    auto response = begin<http::file_body>(HttpStatus::ok, type);
    response.body() = std::move(contents);
    response.prepare_payload();
    send_whole(response);
  }

  void stream_line(const std::string& json) override {
    if (!has_replied_) {
      auto response = begin<http::empty_body>(HttpStatus::ok, "application/x-ndjson");
      response.chunked(true);
      http::response_serializer<http::empty_body> serializer(response);
      send([&](ErrorCode& error) { http::write_header(stream_, serializer, error); });
      is_streaming_ = true;
    }
    const std::string line = json + "\n";
    send([&](ErrorCode& error) {
      boost::asio::write(stream_, http::make_chunk(boost::asio::buffer(line)), error);
    });
  }

  void end_stream() {
    if (is_streaming_) {
      send([&](ErrorCode& error) { boost::asio::write(stream_, http::make_chunk_last(), error); });
    }
  }

  void refuse(HttpStatus status, const std::string& why) {
    if (has_replied_) {
      return;
    }
    reply(status, "application/json", to_text({{"error", why}}) + "\n");
    // Closing on unread input would reset the connection, and the client would never see the reason.
    shutdown(socket_, SHUT_WR);
    stream_.allow(2s);
    std::array<char, 16'384> ignored{};
    for (ErrorCode error; !error;) {
      stream_.read_some(boost::asio::buffer(ignored), error);
    }
  }

 private:
  static void check_read(const ErrorCode& error) {
    if (error == http::error::end_of_stream) {
      throw Stopped();
    }
    if (error == http::error::body_limit || error == http::error::buffer_overflow) {
      throw Refusal(HttpStatus::too_large, "the request is larger than the limit of 1 MiB");
    }
    if (error == http::error::header_limit) {
      throw Refusal(HttpStatus::headers_too_large,
                    "the request's headers are larger than the limit of 8 KiB");
    }
    if (error == boost::asio::error::timed_out) {
      throw Refusal(HttpStatus::timed_out, "the request did not arrive within 10 s");
    }
    if (error) {
      throw Refusal(HttpStatus::bad_request, "the request is malformed HTTP: " + error.message());
    }
  }

  template <typename Body>
  http::response<Body> begin(HttpStatus status, std::string_view type) {
    has_replied_ = true;
    http::response<Body> response(static_cast<http::status>(status), http_1_1);
    response.set(http::field::content_type, std::string(type));
    response.keep_alive(false);
    return response;
  }

  template <typename Body>
  void send_whole(http::response<Body>& response) {
    for (http::response_serializer<Body> serializer(response); !serializer.is_done();) {
      send([&](ErrorCode& error) { http::write_some(stream_, serializer, error); });
    }
  }

  template <typename Write>
  void send(Write write) {
    stream_.allow(client_patience);
    ErrorCode error;
    write(error);
    if (error == boost::asio::error::timed_out) {
      notice_("A client read nothing for 10 s, and was dropped. Recording was not affected.");
    }
    if (error) {
      throw Stopped();
    }
  }

  int socket_;
  SocketStream stream_;
  const Notice& notice_;
  bool has_replied_ = false;
  bool is_streaming_ = false;
};

void answer(Connection& connection, const HttpHandler& handler, const Notice& notice) {
  try {
    connection.read_request();
    handler(connection);
    connection.end_stream();
  } catch (const Stopped&) {
    throw;
  } catch (const Refusal& refusal) {
    connection.refuse(refusal.status, refusal.what());
  } catch (const NotFound& error) {
    connection.refuse(HttpStatus::not_found, error.what());
  } catch (const InputError& error) {
    connection.refuse(HttpStatus::bad_request, error.what());
  } catch (const std::exception& error) {
    notice(fmt::format("A request failed: {}.", error.what()));
    connection.refuse(HttpStatus::failed, error.what());
  }
}

}  // namespace

void serve_connection(int socket, const HttpHandler& handler, const Notice& notice,
                      const std::stop_token& stop) {
  Connection connection(socket, notice);
  connection.stop = stop;
  try {
    answer(connection, handler, notice);
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): nobody is left to tell
  }
}

void turn_away(int socket) {
  constexpr std::string_view reply =
      "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n"
      "{\"error\":\"the service has too many open connections\"}\n";
  send(socket, reply.data(), reply.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace wattbench
