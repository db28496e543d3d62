#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <set>
#include <string>

#include <mini_broker/gtest.hpp>
#include <mini_broker/registry.hpp>

#include "protocol/messages.hpp"
#include "tests/wire/raw_socket.hpp"

// What the tests of this folder see of their own process, and what they make the library do.
namespace mini_broker {

inline std::set<int> open_descriptors() {
  std::set<int> found;
  for (int descriptor = 0; descriptor < 1024; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) >= 0) found.insert(descriptor);
  }
  return found;
}

inline void expect_served(support::RawSocket& socket) {
  EXPECT_EQ(socket.call(protocol::ApiVersionsRequest{}, 0).error_code, protocol::ErrorCode::none);
}

inline std::string address_of(const SchemaRegistry& registry) {
  return registry.url().substr(std::string("http://").size());
}

// "HTTP/1.1 200"
inline std::string status_after(support::RawSocket& socket, const std::string& request) {
  socket.send(request);
  return socket.receive(12);
}

constexpr const char* list_subjects = "GET /subjects HTTP/1.1\r\nHost: localhost\r\n\r\n";

// Everything of the library that has a thread, a descriptor or a child, with clients connected.
struct Everything {
  explicit Everything(const std::string& folder)
      : kafka({.brokers = 2, .history_file = folder + "/history.jsonl"}),
        child({"sleep", "600"}, {.output_file = folder + "/output"}) {
    kafka.perform(stop_node(2));
    expect_served(client);
    EXPECT_EQ(status_after(browser, list_subjects), "HTTP/1.1 200");
  }

  Cluster kafka;
  Cluster secure{{.tls = Tls::mutual}};
  SchemaRegistry registry;
  Process child;
  support::RawSocket client{kafka.bootstrap("client")};
  support::RawSocket browser{address_of(registry)};
};

}  // namespace mini_broker
