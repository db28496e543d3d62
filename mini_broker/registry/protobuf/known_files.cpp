#include <initializer_list>

#include <fmt/format.h>
#include <google/protobuf/any.pb.h>
#include <google/protobuf/api.pb.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/source_context.pb.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/type.pb.h>
#include <google/protobuf/wrappers.pb.h>

#include "mini_broker/registry/protobuf/files.hpp"

// Confluent's serializers register no reference for these files, so the registry must know them.
namespace mini_broker::registry::proto {
namespace {

using Names = std::initializer_list<std::string_view>;

std::string numbered(Names names, int first) {
  std::string text;
  for (const std::string_view name : names) text += fmt::format("{} = {};", name, first++);
  return text;
}

// Fields are numbered from 1, and `more` follows them.
std::string message_text(std::string_view name, Names fields, const std::string& more = "") {
  return fmt::format("message {} {{ {} {} }}", name, numbered(fields, 1), more);
}

std::string enum_text(std::string_view name, Names values) {
  return fmt::format("enum {} {{ {} }}", name, numbered(values, 0));
}

std::string google_import(std::string_view name) {
  return fmt::format(R"(import "google/protobuf/{}.proto";)", name);
}

std::map<std::string, std::string> google_types() {
  return {
      {"calendar_period",
       enum_text("CalendarPeriod", {"CALENDAR_PERIOD_UNSPECIFIED", "DAY", "WEEK", "FORTNIGHT",
                                    "MONTH", "QUARTER", "HALF", "YEAR"})},
      {"color",
       google_import("wrappers") + message_text("Color", {"float red", "float green", "float blue",
                                                          "google.protobuf.FloatValue alpha"})},
      {"date", message_text("Date", {"int32 year", "int32 month", "int32 day"})},
      {"datetime",
       google_import("duration") +
           message_text(
               "DateTime",
               {"int32 year", "int32 month", "int32 day", "int32 hours", "int32 minutes",
                "int32 seconds", "int32 nanos"},
               "oneof time_offset {" +
                   numbered({"google.protobuf.Duration utc_offset", "TimeZone time_zone"}, 8) +
                   "}") +
           message_text("TimeZone", {"string id", "string version"})},
      {"dayofweek",
       enum_text("DayOfWeek", {"DAY_OF_WEEK_UNSPECIFIED", "MONDAY", "TUESDAY", "WEDNESDAY",
                               "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"})},
      {"decimal", message_text("Decimal", {"string value"})},
      {"expr", message_text("Expr", {"string expression", "string title", "string description",
                                     "string location"})},
      {"fraction", message_text("Fraction", {"int64 numerator", "int64 denominator"})},
      {"interval", google_import("timestamp") +
                       message_text("Interval", {"google.protobuf.Timestamp start_time",
                                                 "google.protobuf.Timestamp end_time"})},
      {"latlng", message_text("LatLng", {"double latitude", "double longitude"})},
      {"localized_text", message_text("LocalizedText", {"string text", "string language_code"})},
      {"money", message_text("Money", {"string currency_code", "int64 units", "int32 nanos"})},
      {"month", enum_text("Month", {"MONTH_UNSPECIFIED", "JANUARY", "FEBRUARY", "MARCH", "APRIL",
                                    "MAY", "JUNE", "JULY", "AUGUST", "SEPTEMBER", "OCTOBER",
                                    "NOVEMBER", "DECEMBER"})},
      {"phone_number",
       message_text("PhoneNumber", {},
                    message_text("ShortCode", {"string region_code", "string number"}) +
                        "oneof kind {" +
                        numbered({"string e164_number", "ShortCode short_code"}, 1) +
                        "} string extension = 3;")},
      {"postal_address",
       message_text("PostalAddress",
                    {"int32 revision", "string region_code", "string language_code",
                     "string postal_code", "string sorting_code", "string administrative_area",
                     "string locality", "string sublocality", "repeated string address_lines",
                     "repeated string recipients", "string organization"})},
      {"quaternion", message_text("Quaternion", {"double x", "double y", "double z", "double w"})},
      {"timeofday", message_text("TimeOfDay", {"int32 hours", "int32 minutes", "int32 seconds",
                                               "int32 nanos"})}};
}

std::string confluent_options() {
  std::string text =
      google_import("descriptor") +
      message_text("Meta", {"string doc", "map<string, string> params", "repeated string tags",
                            "repeated Rule rules"}) +
      message_text("Rule", {"string name", "string doc", "string expr", "string sql"});
  for (const auto& [owner, option] : {std::pair{"File", "file"},
                                      {"Message", "message"},
                                      {"Field", "field"},
                                      {"Enum", "enum"},
                                      {"EnumValue", "enum_value"}}) {
    text +=
        fmt::format("extend google.protobuf.{}Options {{ Meta {}_meta = 1088; }}", owner, option);
  }
  return text;
}

std::map<std::string, File> make_known_files() {
  std::map<std::string, File> files;
  for (const pb::Descriptor* type :
       {pb::Any::descriptor(), pb::Api::descriptor(), File::descriptor(),
        pb::Duration::descriptor(), pb::Empty::descriptor(), pb::FieldMask::descriptor(),
        pb::SourceContext::descriptor(), pb::Struct::descriptor(), pb::Timestamp::descriptor(),
        pb::Type::descriptor(), pb::BoolValue::descriptor()}) {
    type->file()->CopyTo(&files[std::string(type->file()->name())]);
  }
  const auto add = [&](const std::string& name, std::string_view package, const std::string& body) {
    files[name + ".proto"] =
        parse_text(fmt::format(R"(syntax = "proto3"; package {}; {})", package, body));
  };
  for (const auto& [name, body] : google_types()) add("google/type/" + name, "google.type", body);
  add("confluent/meta", "confluent", confluent_options());
  add("confluent/type/decimal", "confluent.type",
      message_text("Decimal", {"bytes value", "uint32 precision", "int32 scale"}));
  add("confluent/type/variant", "confluent.type",
      message_text("Variant", {"bytes metadata", "bytes value"}));
  return files;
}

}  // namespace

const File* known_file(const std::string& name) {
  static const std::map<std::string, File> files = make_known_files();
  const auto found = files.find(name);
  return found == files.end() ? nullptr : &found->second;
}

}  // namespace mini_broker::registry::proto
