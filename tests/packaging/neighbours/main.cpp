// Talks to a cluster and a registry through this program's own Asio, fmt and nlohmann_json.
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/version.hpp>
#include <mini_broker/cluster.hpp>
#include <mini_broker/json.hpp>
#include <mini_broker/registry.hpp>
#include <nlohmann/json.hpp>

namespace {

namespace asio = boost::asio;

// All that the port at the end of the address sends, until it closes the connection.
std::string answer_to(std::string_view request, const std::string& address) {
  asio::io_context io;
  asio::ip::tcp::socket socket(io);
  const int port = std::stoi(address.substr(address.rfind(':') + 1));
  socket.connect({asio::ip::address_v4::loopback(), static_cast<unsigned short>(port)});
  asio::write(socket, asio::buffer(request));
  socket.shutdown(asio::socket_base::shutdown_send);
  std::string answer;
  asio::async_read(socket, asio::dynamic_buffer(answer), [](auto /*end*/, auto /*size*/) {});
  io.run();
  return answer;
}

bool refuses_bad_json() {
  try {
    std::ignore = mini_broker::scenario_from_json("{");
    return false;
  } catch (const mini_broker::UsageError&) {
    return true;
  }
}

}  // namespace

int main() {
  using namespace std::string_view_literals;
  fmt::print("Boost {}, fmt {}, nlohmann_json 3.{}\n", BOOST_LIB_VERSION, FMT_VERSION,
             NLOHMANN_JSON_VERSION_MINOR);

  const mini_broker::Cluster kafka;
  constexpr auto api_versions = "\0\0\0\x0a\0\x12\0\0\0\0\0\x07\0\0"sv;
  const bool is_served =
      answer_to(api_versions, kafka.bootstrap()).substr(4, 6) == "\0\0\0\7\0\0"sv;

  mini_broker::SchemaRegistry registry;
  registry.add(fmt::format("{}-value", "counts"), {R"("int")"});
  const std::string page =
      answer_to("GET /subjects HTTP/1.0\r\nHost: localhost\r\n\r\n", registry.url());
  const auto subjects = nlohmann::json::parse(page.substr(page.find("\r\n\r\n")));

  return is_served && subjects.at(0) == "counts-value" && refuses_bad_json() ? 0 : 1;
}
