#pragma once

#include <memory>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "mini_broker/runtime/http/site.hpp"

namespace mini_broker::http {

// Takes over an accepted socket, and answers its requests in order until either side closes.
// Each connection keeps a copy of `seat`, by which they are counted.
void serve_connection(const std::shared_ptr<boost::asio::io_context>& io,
                      boost::asio::ip::tcp::socket socket, const Site& site,
                      const std::shared_ptr<const void>& seat);

}  // namespace mini_broker::http
