#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/pact/pact_broker.hpp>

#include "mini_broker/base/http/client.hpp"
#include "mini_broker/base/json/input.hpp"

namespace mini_broker::pact {

// The requests to a Pact Broker. It keeps the login from other hosts and out of error messages.
// Everything throws UsageError.
class BrokerCalls {
 public:
  BrokerCalls(const std::string& url, const BrokerLogin& login);

  [[nodiscard]] const std::string& index() const { return base_.target; }
  // The path and query of one of a document's links, with its {variables} filled in. A broker
  // behind a proxy often names the wrong host, so the host is ignored.
  [[nodiscard]] std::string link(const json::Json& document, const std::string& relation,
                                 const std::map<std::string, std::string>& variables = {}) const;

  // The body of the answer.
  std::string send(std::string_view method, std::string target, std::string_view body = {}) const;
  [[nodiscard]] json::Json json_of(std::string_view method, const std::string& target,
                                   std::string_view body = {}) const;

  // For text that came from the broker, which may repeat what it was sent.
  [[nodiscard]] std::string hidden(std::string text) const;
  [[nodiscard]] std::string name_of(const std::string& target) const;

 private:
  [[nodiscard]] std::string problem_of(const http::Answer& answer) const;

  http::Url base_;
  http::Headers headers_;
  std::vector<std::string> secrets_;
};

}  // namespace mini_broker::pact
