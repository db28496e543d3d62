#include "mini_broker/contracts/pacts/reports.hpp"

#include <algorithm>
#include <array>
#include <ostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "mini_broker/base/text.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::pact {
namespace {

using json::Json;

std::string heading_of(const Pact& pact) {
  return fmt::format("{} expects of {}:\n", consumer_of(pact), printable(pact.provider()));
}

std::string title_of(const Interaction& interaction) {
  std::string title = interaction.description();
  for (const State& state : interaction.states()) {
    title += (&state == interaction.states().data() ? ", given " : " and ") + state.name;
  }
  return printable(title);
}

Json pact_summary(const Pact& pact) {
  return {{"consumer", pact.consumer()},   {"version", pact.version()},
          {"provider", pact.provider()},   {"strict", pact.is_strict()},
          {"interactions", Json::array()}, {"other_interactions", pact.other_interactions()}};
}

Json interaction_summary(const Interaction& interaction) {
  Json states = Json::array();
  for (const State& state : interaction.states()) {
    states.push_back({{"name", state.name}, {"params", Json::parse(state.params_json)}});
  }
  return {{"id", interaction.id()},
          {"description", interaction.description()},
          {"states", states},
          {"pending", interaction.pending()}};
}

Json version_summary(const Version& version) {
  return {{"application", version.application}, {"version", version.number}};
}

const char* outcome_name(RowResult outcome) {
  constexpr std::array names{"passed", "failed", "unverified", "provider_absent"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string table_of(const std::vector<MatrixRow>& rows) {
  std::vector<std::array<std::string, 5>> cells{
      {"CONSUMER", "VERSION", "PROVIDER", "VERSION", "RESULT"}};
  for (const auto& [consumer, provider, outcome, reasons, delivery] : rows) {
    cells.push_back({printable(consumer.application), printable(consumer.number),
                     printable(provider.application),
                     provider.number.empty() ? "-" : printable(provider.number),
                     std::string(outcome_name(outcome)) + (delivery ? " (delivery)" : "")});
  }
  std::array<std::size_t, 4> widths{};
  for (const auto& line : cells) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], line[column].size());
    }
  }
  std::string table;
  for (const auto& line : cells) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      table += fmt::format("{:{}}  ", line[column], widths[column]);
    }
    table += line.back() + '\n';
  }
  return table;
}

}  // namespace

std::string name_of(const Version& version) {
  return printable(version.application + (version.number.empty() ? "" : " ") + version.number);
}

std::string consumer_of(const Pact& pact) {
  return name_of(Version{pact.consumer(), pact.version()}) + (pact.is_strict() ? " (strict)" : "");
}

std::vector<std::string> drift_from(const State& state, const Snapshot& live) {
  const auto expected = state.snapshot();
  if (!expected) return {};
  const std::vector<std::string> differences = diff(*expected, live);
  std::vector<std::string> lines{fmt::format(
      "The live cluster {} the snapshot of {}{}", differences.empty() ? "equals" : "differs from",
      json::quote(state.name), differences.empty() ? '.' : ':')};
  for (const std::string& difference : differences) lines.push_back("  " + printable(difference));
  return lines;
}

std::vector<std::string> reasons_of(const InteractionResult& result) {
  std::vector<std::string> reasons;
  if (!result.error.empty()) reasons.push_back(result.error);
  for (const Mismatch& mismatch : result.mismatches) reasons.push_back(to_string(mismatch));
  return reasons;
}

NotedSpan span_of(const Pact& pact, const InteractionResult& result,
                  const std::string& provider_version,
                  std::chrono::steady_clock::time_point started) {
  return {.name = "verify pact " + pact.consumer(),
          .started = started,
          .attributes = {{"pact.consumer.version", pact.version()},
                         {"pact.provider", pact.provider()},
                         {"pact.provider.version", provider_version},
                         {"pact.interaction", result.interaction.description()}},
          .failure = result.passed() ? "" : reasons_of(result).front()};
}

std::string to_string(const Verification& verification) {
  std::string text;
  for (const auto& [pact, results] : verification.pacts) {
    text += heading_of(pact);
    for (const InteractionResult& result : results) {
      const char* failed = result.interaction.pending() ? "FAILED, but pending" : "FAILED";
      text += fmt::format("  {}: {}\n", result.passed() ? "passed" : failed,
                          title_of(result.interaction));
      for (const std::string& reason : reasons_of(result)) text += "    " + reason + '\n';
      for (const std::string& line : result.drift) text += "    " + line + '\n';
    }
    for (const std::string& description : pact.other_interactions()) {
      text += fmt::format("  not a message, so not checked: {}\n", printable(description));
    }
  }
  return text;
}

std::string to_json(const Verification& verification, const std::vector<std::string>& unchecked) {
  Json pacts = Json::array();
  for (const auto& [pact, results] : verification.pacts) {
    Json& interactions = pacts.emplace_back(pact_summary(pact))["interactions"];
    for (const InteractionResult& result : results) {
      Json& entry = interactions.emplace_back(interaction_summary(result.interaction));
      entry["passed"] = result.passed();
      entry["error"] = result.error.empty() ? Json() : Json(result.error);
      entry["mismatches"] = Json::array();
      for (const auto& [path, expected, actual] : result.mismatches) {
        entry["mismatches"].push_back({{"path", path}, {"expected", expected}, {"actual", actual}});
      }
    }
  }
  return json::compact({{"passed", verification.passed()},
                        {"pacts", pacts},
                        {"unchecked_metadata", unchecked},
                        {"text", to_string(verification)}});
}

std::string to_json(const Verification& verification) { return to_json(verification, {}); }

std::ostream& operator<<(std::ostream& out, const Verification& verification) {
  return out << '\n' << to_string(verification);
}

std::string to_string(const Matrix& matrix) {
  const std::string name = name_of(matrix.version);
  if (!matrix.version_known) {
    return fmt::format("No: {} has published no pact and verified none.\n", name);
  }
  if (matrix.rows.empty())
    return fmt::format("Yes: {} has no contract with anything there.\n", name);
  std::string text = table_of(matrix.rows) + '\n';
  for (const MatrixRow& row : matrix.rows) {
    if (row.delivery && row.outcome == RowResult::unverified) {
      text += fmt::format(
          "{} has not shown that it tolerates what its pact with {} says. Record the result of "
          "verify_delivery, or run explore with --pact and --pact-folder.\n",
          name_of(row.consumer), name_of(row.provider));
    }
    if (row.reasons.empty()) continue;
    text += row.outcome == RowResult::unverified
                ? fmt::format("The pact of {} is verified only in part:\n", name_of(row.consumer))
            : row.delivery
                ? fmt::format("{} does not tolerate what its pact with {} says:\n",
                              name_of(row.consumer), name_of(row.provider))
                : fmt::format("{} breaks {}:\n", name_of(row.provider), name_of(row.consumer));
    for (const std::string& reason : row.reasons) text += "  " + reason + '\n';
  }
  const auto passed = std::ranges::count(matrix.rows, RowResult::passed, &MatrixRow::outcome);
  return text + fmt::format("{}: {} of {} contracts of {} have passed.\n",
                            matrix.deployable() ? "Yes" : "No", passed, matrix.rows.size(), name);
}

std::string to_json(const Matrix& matrix) {
  Json rows = Json::array();
  for (const auto& [consumer, provider, outcome, reasons, delivery] : matrix.rows) {
    rows.push_back({{"consumer", version_summary(consumer)},
                    {"provider", version_summary(provider)},
                    {"outcome", outcome_name(outcome)},
                    {"delivery", delivery},
                    {"reasons", reasons}});
  }
  return json::compact({{"deployable", matrix.deployable()},
                        {"version_known", matrix.version_known},
                        {"rows", rows},
                        {"text", to_string(matrix)}});
}

std::ostream& operator<<(std::ostream& out, const Matrix& matrix) {
  return out << '\n' << to_string(matrix);
}

std::string interactions_text(const std::vector<Pact>& pacts) {
  std::string text;
  for (const Pact& pact : pacts) {
    text += heading_of(pact);
    for (const Interaction& interaction : pact.interactions()) {
      text += fmt::format("  {}  {}\n", interaction.id(), title_of(interaction));
    }
  }
  return text;
}

std::string interactions_json(const std::vector<Pact>& pacts) {
  Json list = Json::array();
  for (const Pact& pact : pacts) {
    Json& interactions = list.emplace_back(pact_summary(pact))["interactions"];
    for (const Interaction& interaction : pact.interactions()) {
      Json& entry = interactions.emplace_back(interaction_summary(interaction));
      entry["topic"] = interaction.topic();
      entry["message"] = json::write_message(interaction.example());
    }
  }
  return json::compact({{"pacts", list}});
}

std::string versions_json(const std::vector<Version>& versions) {
  Json list = Json::array();
  for (const Version& version : versions) list.push_back(version_summary(version));
  return json::compact({{"versions", list}});
}

}  // namespace mini_broker::pact
