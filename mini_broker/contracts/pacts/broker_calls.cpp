#include "mini_broker/contracts/pacts/broker_calls.hpp"

#include <stdexcept>

#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"

namespace mini_broker::pact {
namespace {

constexpr int max_redirects = 5;

void replace_all(std::string& text, std::string_view part, std::string_view with) {
  if (part.empty()) return;
  std::string changed;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(part, from)) != std::string::npos;
       from = at + part.size()) {
    changed.append(text, from, at - from).append(with);
  }
  text = changed.append(text, from);
}

std::optional<http::Url> resolved(const http::Url& base, const std::string& reference) {
  if (reference.starts_with("//"))
    return http::parse_url((base.tls ? "https:" : "http:") + reference);
  return http::parse_url(reference.starts_with('/') ? base.origin() + reference : reference);
}

}  // namespace

BrokerCalls::BrokerCalls(const std::string& url, const BrokerLogin& login)
    : headers_{{"Accept", "application/hal+json, application/json"}} {
  const auto parsed = http::parse_url(url);
  if (!parsed) {
    refuse(
        "expected a Pact Broker's http:// or https:// address, with no user or password, found {}",
        json::quote(http::without_secrets(url)));
  }
  base_ = *parsed;
  const bool has_user = !login.username.empty() || !login.password.empty();
  if (has_user && !login.token.empty())
    refuse("give the Pact Broker a token or a user and a password, not both");
  if (login.username.empty() && has_user) refuse("the Pact Broker's password needs a user");
  if (!has_user && login.token.empty()) return;

  // A token that was read from a file often has its line's end.
  const std::string proof =
      has_user ? json::to_base64(login.username + ':' + login.password)
               : login.token.substr(0, login.token.find_last_not_of(" \t\r\n") + 1);
  if (!http::is_header("Authorization", proof))
    refuse("the Pact Broker's token holds a control character");
  headers_.emplace_back("Authorization", (has_user ? "Basic " : "Bearer ") + proof);
  for (const std::string& secret : {proof, login.password}) {
    const std::string literal = json::prose_literal(secret);
    secrets_.insert(secrets_.end(),
                    {secret, literal.substr(1, literal.size() - 2), http::percent_encoded(secret)});
  }
}

std::string BrokerCalls::hidden(std::string text) const {
  for (const std::string& secret : secrets_) replace_all(text, secret, "***");
  return text;
}

std::string BrokerCalls::name_of(const std::string& target) const {
  return base_.origin() + shortened(hidden(target.substr(0, target.find('?'))), 300);
}

std::string BrokerCalls::link(const json::Json& document, const std::string& relation,
                              const std::map<std::string, std::string>& variables) const {
  const auto place = json::Json::json_pointer("/_links") / relation / "href";
  if (!document.contains(place) || !document.at(place).is_string())
    refuse("{} gave no link {}; is it a Pact Broker, and a recent one?", name_of(index()),
           relation);
  auto address = document.at(place).get<std::string>();
  for (const auto& [name, value] : variables)
    replace_all(address, '{' + name + '}', http::percent_encoded(value));
  const auto url = resolved(base_, address);
  if (!url) refuse("{} gave a link {} that is no address", name_of(index()), relation);
  return url->target;
}

std::string BrokerCalls::problem_of(const http::Answer& answer) const {
  if (answer.status == 401 || answer.status == 403) {
    return secrets_.empty() ? "; set PACT_BROKER_TOKEN, or PACT_BROKER_USERNAME and "
                              "PACT_BROKER_PASSWORD"
                            : "; the login is wrong or may not do that";
  }
  try {
    return ": " + shortened(hidden(json::compact(json::parse(answer.body))), 500);
  } catch (const UsageError&) {
    return {};
  }
}

std::string BrokerCalls::send(std::string_view method, std::string target,
                              std::string_view body) const {
  http::ClientRequest request{method, base_, headers_, body};
  request.url.target = std::move(target);
  for (int redirects = 0;; ++redirects) {
    const std::string name = name_of(request.url.target);
    http::Answer answer;
    try {
      answer = http::send(request);
    } catch (const std::runtime_error& error) {
      refuse("no answer from {}: {}", name, error.what());
    }
    if (answer.succeeded()) return std::move(answer.body);
    // The other redirects would turn the request into a GET.
    const bool repeats = answer.status == 307 || answer.status == 308 || method == "GET";
    const auto next = answer.status / 100 == 3 ? resolved(base_, answer.location) : std::nullopt;
    if (next && next->origin() != base_.origin()) {
      refuse(
          "{} redirects to {}, which is not followed; if the Pact Broker is there, give that "
          "address",
          name, hidden(next->origin()));
    }
    if (!next || !repeats)
      refuse("{} {} was answered with status {}{}", method, name, answer.status,
             problem_of(answer));
    if (redirects == max_redirects) refuse("{} redirects more than {} times", name, max_redirects);
    request.url = *next;
  }
}

json::Json BrokerCalls::json_of(std::string_view method, const std::string& target,
                                std::string_view body) const {
  const std::string text = send(method, target, body);
  try {
    return json::parse(text);
  } catch (const UsageError&) {
    // The parser's message would quote the answer.
    refuse("{} did not answer with JSON; is it a Pact Broker?", name_of(target));
  }
}

}  // namespace mini_broker::pact
