#include "base/net/connection_server.hpp"

#include <atomic>

#include "base/net/sockets.hpp"
#include "tests/support/sandbox.hpp"

namespace wattbench::test {
namespace {

using Connections = Sandbox;

TEST_F(Connections, OneThatHangsUpDoesNotStopTheNext) {
  std::atomic<int> stopped_too_soon = 0;
  const auto echo = [&](int socket, const std::stop_token& stop) {
    if (char byte = 0; read(socket, &byte, 1) == 1) {
      stopped_too_soon += stop.stop_requested() ? 1 : 0;
      send(socket, &byte, 1, MSG_NOSIGNAL);
    }
  };
  const std::jthread server =
      serve_connections(listen_on(path("socket")), {.serve = echo, .most_connections = 10'000});
  for (int round = 0; round < 3000; ++round) {
    // A command first connects only to see whether the service is running.
    ASSERT_TRUE(connect_to(path("socket")).is_open());
    const FileDescriptor link = connect_to(path("socket"));
    char byte = 'x';
    ASSERT_EQ(send(link.get(), &byte, 1, MSG_NOSIGNAL), 1);
    ASSERT_EQ(read(link.get(), &byte, 1), 1);
  }
  EXPECT_EQ(stopped_too_soon, 0);
}

}  // namespace
}  // namespace wattbench::test
