#include <algorithm>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/model/json/forms.hpp"

namespace mini_broker::json {
namespace {

FailureKind read_failure_kind(const Input& input) {
  std::vector<std::string_view> names;
  for (int kind = 0; kind <= static_cast<int>(FailureKind::internal); ++kind)
    names.push_back(name_of(static_cast<FailureKind>(kind)));
  return static_cast<FailureKind>(std::ranges::find(names, input.choice(names)) - names.begin());
}

}  // namespace

SourceLine read_source_line(const Input& input) {
  constexpr std::size_t longest_path = 4096;
  const auto line = input.find("line");
  if (!line) return {};
  const Input file = input.at("file");
  if (file.text().size() > longest_path) file.refuse_all_but("a path of at most 4096 bytes");
  return SourceLine::copied(file.text(), line->small_number(1));
}

Failure read_failure(const Input& input) {
  input.allow_only({"message", "file", "line", "kind", "subject"});
  Failure failure{input.at("message").text(), read_source_line(input)};
  if (const auto kind = input.find("kind")) failure.kind = read_failure_kind(*kind);
  if (const auto subject = input.find("subject")) failure.subject = subject->text();
  return failure;
}

Json write_failure(const Failure& failure) {
  Json object{{"message", encode_prose(failure.message)}, {"kind", name_of(failure.kind)}};
  if (!failure.subject.empty()) object["subject"] = encode_prose(failure.subject);
  if (failure.rule != 0) object["rule"] = failure.rule;
  if (failure.where.line != 0)
    object.update({{"file", encode_prose(failure.where.file)}, {"line", failure.where.line}});
  return object;
}

Json write_failures(const std::vector<Failure>& failures) {
  Json list = Json::array();
  for (const Failure& failure : failures) list.push_back(write_failure(failure));
  return list;
}

Json write_blocker(const Blocker& blocker) {
  Json object{{"message", encode_prose(blocker.message)}};
  if (blocker.remedy) object["remedy"] = write_action(*blocker.remedy);
  return object;
}

}  // namespace mini_broker::json
