#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

#include <mini_broker/pact.hpp>

// The body cases of github.com/pact-foundation/pact-specification, in VERSION/KIND/NAME.json.
namespace mini_broker::pact {
namespace {

// One side of a case as a message pact. An HTTP body is matched as a message's contents are.
Pact pact_of_side(const nlohmann::json& side, bool v4) {
  nlohmann::json message{{"description", "case"}};
  for (const char* field : {"contents", "metaData", "metadata", "matchingRules"}) {
    if (side.contains(field)) message[field] = side[field];
  }
  if (side.contains("body")) message["contents"] = side["body"];
  if (side.contains("headers") && side["headers"].contains("Content-Type")) {
    message["metadata"]["contentType"] = side["headers"]["Content-Type"];
  }
  if (v4) message["type"] = "Asynchronous/Messages";
  const nlohmann::json pact{{"consumer", {{"name", "c"}}},
                            {"provider", {{"name", "p"}}},
                            {v4 ? "interactions" : "messages", nlohmann::json::array({message})}};
  return Pact::parse(pact.dump());
}

void expect_verdict(const std::filesystem::path& file) {
  SCOPED_TRACE(file);
  const auto sample = nlohmann::json::parse(std::ifstream(file));
  const bool v4 = file.parent_path().parent_path().filename() == "v4";
  const Pact expected = pact_of_side(sample.at("expected"), v4);
  const Message actual = pact_of_side(sample.at("actual"), v4).examples().front();
  // A request takes no added field, just as a strict consumer takes none.
  const bool strict = file.parent_path().filename() == "request";
  const Interaction interaction = (strict ? expected.strict() : expected).interactions().front();
  EXPECT_EQ(interaction.matches(actual), sample.at("match").get<bool>());
  EXPECT_EQ(interaction.check(actual).empty(), sample.at("match").get<bool>());
}

TEST(PactSpecification, EveryJsonAndTextCasePasses) {
  const char* folder = std::getenv("MINI_BROKER_PACT_CASES");
  if (folder == nullptr) GTEST_SKIP() << "MINI_BROKER_PACT_CASES names no folder of cases";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const bool is_xml = entry.path().filename().string().find("xml") != std::string::npos;
    if (entry.path().extension() != ".json" || is_xml) continue;
    EXPECT_NO_THROW(expect_verdict(entry.path())) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0) << folder << " has no cases";
  std::cout << count << " cases\n";
}

}  // namespace
}  // namespace mini_broker::pact
