#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <mini_broker/values.hpp>

namespace mini_broker::http {

// The decoded parts of a path that begins with "/". Throws UsageError for a broken escape.
std::vector<std::string> path_segments(std::string_view path);

// The parameters in a URL. Whatever is unknown, repeated, missing or malformed throws UsageError.
class Query {
 public:
  // `text` is what follows the "?".
  Query(std::string_view text, const std::vector<std::string_view>& valid);
  // Takes any parameter.
  explicit Query(std::string_view text);

  void add(const std::string& parameter, std::string value);

  [[nodiscard]] bool has(const std::string& parameter) const;
  // Undoes json::encode_name, so that a name from a reply can be sent back as it is.
  [[nodiscard]] std::string name(const std::string& parameter) const;
  [[nodiscard]] std::int64_t number(
      const std::string& parameter,
      std::int64_t max = std::numeric_limits<std::int64_t>::max()) const;
  [[nodiscard]] int small_number(const std::string& parameter) const;
  // From "topic" and "partition".
  [[nodiscard]] TopicPartition partition() const;
  [[nodiscard]] const std::string& text(const std::string& parameter) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace mini_broker::http
