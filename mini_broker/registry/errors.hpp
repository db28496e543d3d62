#pragma once

#include <string>

#include <mini_broker/registry.hpp>

namespace mini_broker::registry {

// Confluent's error codes. The first three digits are the HTTP status.
enum class Code {
  no_subject = 40401,
  no_version = 40402,
  no_schema = 40403,
  subject_soft_deleted = 40404,
  subject_not_soft_deleted = 40405,
  version_soft_deleted = 40406,
  version_not_soft_deleted = 40407,
  no_subject_level = 40408,
  no_subject_mode = 40409,
  incompatible = 409,
  invalid_schema = 42201,
  invalid_version = 42202,
  invalid_level = 42203,
  invalid_mode = 42204,
  not_permitted = 42205,
  still_referenced = 42206,
  invalid_subject = 42208,
  not_stored = 50001
};

[[noreturn]] inline void refuse(Code code, const std::string& message) {
  throw RegistryError(static_cast<int>(code), message);
}

// Runs `step`, and gives this code to a UsageError that has none.
template <class Step>
auto refusing_as(Code code, const std::string& lead, const Step& step) {
  try {
    return step();
  } catch (const RegistryError&) {
    throw;
  } catch (const UsageError& error) {
    refuse(code, lead + error.what());
  }
}

template <class Step>
auto refusing_as_invalid_schema(const Step& step) {
  return refusing_as(Code::invalid_schema, "Invalid schema: ", step);
}

}  // namespace mini_broker::registry
