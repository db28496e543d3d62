#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mini_broker/model/vocabulary.hpp"
#include "tests/fuzz/choices.hpp"
#include "tests/script/script.hpp"

namespace mini_broker::fuzz {

// A broker with no sockets, and clients that do what the choices say. They mostly use the names,
// ids and epochs that the broker has now, so that a few hostile values get deep into it.
class Scene {
 public:
  Scene(ClusterOptions options, Choices& choices);

  // The topics that the clients name.
  void create_topics();
  // Until the choices run out.
  void play();
  void log_in();
  // Throws if the broker has met an internal error, or written a reply that cannot be read.
  void finish();

  Script script;

 private:
  void step();
  void send_any_request();
  void send_bytes();
  void join_and_sync();
  void share_records();
  void disturb();
  template <class Request>
  void send();
  From any_client();

  Choices& choices_;
  std::vector<std::function<void()>> reply_checks_;
  // A frame of any bytes may have the correlation id of another.
  bool replies_are_known_ = true;
};

// With fields that the vocabulary mostly accepts.
Term any_term(TermKind kind, Choices& choices);
RuleSpec any_rule(Choices& choices);
Settings any_settings(bool of_topic, Choices& choices);

// A batch with this header and a right CRC, whose records may be malformed.
protocol::Bytes any_batch(protocol::BatchHeader header, Choices& choices);

// The few names that requests, rules and actions share.
inline constexpr const char* topic_names[] = {"orders", "keyed", "orders", "new"};
inline constexpr const char* group_names[] = {"g", "g", "h"};
inline constexpr const char* client_names[] = {"a", "b", "c"};
inline constexpr const char* transaction_names[] = {"t", "t", "u"};

}  // namespace mini_broker::fuzz
