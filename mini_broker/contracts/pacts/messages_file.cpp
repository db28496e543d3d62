#include "mini_broker/contracts/pacts/messages_file.hpp"

#include "mini_broker/contracts/pacts/fact_files.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::pact {

std::map<std::string, Produced> read_messages_file(const std::string& file) {
  std::map<std::string, Produced> messages;
  read_fact(file, [&](const json::Input& list) {
    for (const json::Input& entry : list.list([](const json::Input& item) { return item; })) {
      entry.allow_only({"interaction", "topic", "message"});
      const auto topic = entry.find("topic");
      Produced made{json::read_message(entry.at("message")), topic ? topic->text() : ""};
      if (!messages.emplace(entry.at("interaction").text(), std::move(made)).second) {
        entry.refuse("that interaction already has a message");
      }
    }
  });
  return messages;
}

}  // namespace mini_broker::pact
