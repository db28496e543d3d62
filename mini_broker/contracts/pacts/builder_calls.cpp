#include "mini_broker/contracts/pacts/builder_calls.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include <mini_broker/json.hpp>
#include <mini_broker/pact/builder.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/syntax.hpp"
#include "mini_broker/contracts/pacts/compiled.hpp"

namespace mini_broker::pact {
namespace {

using json::Input;

Shape read_shape(const Input& input);

// [name, argument, ...]
class WrittenCall {
 public:
  explicit WrittenCall(const Input& input)
      : items_(input.list([](const Input& item) { return item; })) {
    if (items_.empty()) input.refuse_all_but("a name and its arguments");
  }

  template <class Table>
  [[nodiscard]] auto function_in(const Table& table) const {
    const auto found = table.find(items_.front().text());
    if (found == table.end()) items_.front().refuse_all_but("one of " + keys_of(table));
    return found->second;
  }

  [[nodiscard]] bool has(std::size_t index) const { return index + 1 < items_.size(); }
  [[nodiscard]] const Input& at(std::size_t index) const {
    if (!has(index)) items_.front().refuse("an argument is missing");
    return items_[index + 1];
  }
  [[nodiscard]] const std::string& text(std::size_t index) const { return at(index).text(); }
  [[nodiscard]] Shape shape(std::size_t index) const { return read_shape(at(index)); }
  [[nodiscard]] double real() const {
    if (!at(0).value().is_number()) at(0).refuse_all_but("a number");
    return at(0).value().get<double>();
  }
  [[nodiscard]] std::vector<Field> fields(std::size_t index) const {
    std::vector<Field> all;
    for (const auto& [name, value] : at(index).entries()) all.push_back({name, read_shape(value)});
    return all;
  }

 private:
  std::vector<Input> items_;
};

using Args = const WrittenCall&;

Shape read_each_like(Args call) {
  Size size{.min = static_cast<std::size_t>(call.at(1).number(0))};
  if (call.has(2)) size.max = call.at(2).number(0);
  return each_like(call.shape(0), size);
}

Shape read_shape(const Input& input) {
  static const std::map<std::string, Shape (*)(Args)> shapes{
      {"object", [](Args a) { return object(a.fields(0)); }},
      {"array", [](Args a) { return array(a.at(0).list(read_shape)); }},
      {"bytes", [](Args a) { return Shape(a.at(0).name()); }},
      {"like", [](Args a) { return like(a.shape(0)); }},
      {"exactly", [](Args a) { return exactly(a.shape(0)); }},
      {"integer", [](Args a) { return a.has(0) ? integer(a.at(0).number()) : integer(); }},
      {"decimal", [](Args a) { return a.has(0) ? decimal(a.real()) : decimal(); }},
      {"number", [](Args a) { return a.has(0) ? number(a.real()) : number(); }},
      {"boolean", [](Args a) { return a.has(0) ? boolean(a.at(0).flag()) : boolean(); }},
      {"null", [](Args) { return null(); }},
      {"regex", [](Args a) { return regex(a.text(0), a.text(1)); }},
      {"uuid", [](Args a) { return a.has(0) ? uuid(a.text(0)) : uuid(); }},
      {"one_of",
       [](Args a) { return one_of(a.at(0).list([](const Input& one) { return one.text(); })); }},
      {"includes", [](Args a) { return includes(a.text(0), a.text(1)); }},
      {"date", [](Args a) { return date(a.text(0), a.text(1)); }},
      {"time_of_day", [](Args a) { return time_of_day(a.text(0), a.text(1)); }},
      {"datetime", [](Args a) { return datetime(a.text(0), a.text(1)); }},
      {"content_type", [](Args a) { return content_type(a.text(0), a.at(1).name()); }},
      {"either", [](Args a) { return either(a.shape(0), a.shape(1)); }},
      {"each_like", read_each_like},
      {"map_of", [](Args a) { return map_of(a.text(0), a.shape(1)); }},
      {"not_empty", [](Args a) { return not_empty(a.shape(0)); }},
      {"semver", [](Args a) { return a.has(0) ? semver(a.text(0)) : semver(); }},
      {"keyed_by", [](Args a) { return keyed_by(a.shape(0), a.shape(1)); }},
      {"contains", [](Args a) { return contains(a.at(0).list(read_shape)); }},
  };
  if (input.value().is_primitive()) return from_json(json::compact(input.value()));
  const WrittenCall call(input);
  return call.function_in(shapes)(call);
}

void make_call(PactBuilder& builder, Args call) {
  static const std::map<std::string, void (*)(PactBuilder&, Args)> calls{
      {"expects", [](PactBuilder& b, Args a) { b.expects(a.text(0)); }},
      {"given", [](PactBuilder& b, Args a) { b.given(a.text(0), a.fields(1)); }},
      {"given_snapshot",
       [](PactBuilder& b, Args a) {
         b.given_snapshot(a.text(0), snapshot_from_json(json::compact(a.at(1).value())));
       }},
      {"json", [](PactBuilder& b, Args a) { b.json(a.shape(0)); }},
      {"text", [](PactBuilder& b, Args a) { b.text(a.shape(0), a.text(1)); }},
      {"tombstone", [](PactBuilder& b, Args) { b.tombstone(); }},
      {"key", [](PactBuilder& b, Args a) { b.key(a.shape(0)); }},
      {"header", [](PactBuilder& b, Args a) { b.header(a.text(0), a.shape(1)); }},
      {"topic", [](PactBuilder& b, Args a) { b.topic(a.text(0)); }},
  };
  call.function_in(calls)(builder, call);
}

PactOptions read_pact_options(const Input& root) {
  root.allow_only(
      {"consumer", "provider", "version", "strict", "specification", "tolerates", "calls"});
  PactOptions options{.consumer = root.at("consumer").text(),
                      .provider = root.at("provider").text()};
  if (const auto field = root.find("version")) options.version = field->text();
  if (const auto field = root.find("strict")) options.strict = field->flag();
  if (const auto field = root.find("specification"); field && field->number(3, 4) == 3)
    options.specification = Specification::v3;
  if (const auto field = root.find("tolerates")) {
    for (const Tolerance one : field->list(read_tolerance)) options.tolerates.insert(one);
  }
  return options;
}

}  // namespace

Pact build_from_calls(std::string_view text) {
  // Each level of a payload takes a few here.
  const json::Json document = json::parse(text, {.max_depth = 4 * json::max_document_depth});
  const Input root(document);
  PactBuilder builder(read_pact_options(root));
  for (const WrittenCall& call :
       root.at("calls").list([](const Input& one) { return WrittenCall(one); })) {
    make_call(builder, call);
  }
  return builder.build();
}

}  // namespace mini_broker::pact
