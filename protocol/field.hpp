#pragma once

#include <cstdint>

namespace mini_broker::protocol {

// Every message struct lists its fields once, in wire order:
//
//   static void fields(auto& self, auto& visit) { visit("name", self.name, since(3)); }
//
// Reading, writing, printing and subjects_of are visitors of that list. The member's type gives the
// encoding, and the optional third argument, a Field, says the rest.

inline constexpr int16_t never_flexible = INT16_MAX;
// The value of an authorized_operations field that nobody asked for.
inline constexpr int32_t unknown_operations = INT32_MIN;

// What a field of a request names.
enum class Subject : uint8_t { none, group, member, transaction, topic, partition };

struct TaggedField;

struct Field {
  int16_t first_version = 0;
  int16_t last_version = INT16_MAX;
  int16_t first_nullable_version = 0;  // Matters only to a std::optional member.
  int8_t tag = -1;
  Subject subject = Subject::none;

  constexpr bool exists_in(int16_t version) const {
    return first_version <= version && version <= last_version;
  }
  constexpr bool nullable_in(int16_t version) const { return version >= first_nullable_version; }

  constexpr Field nullable_since(int16_t version) const {
    return {first_version, last_version, version, tag, subject};
  }
  constexpr Field names(Subject named) const {
    return {first_version, last_version, first_nullable_version, tag, named};
  }
  // A struct must list its tags in ascending order.
  constexpr TaggedField tagged(int8_t number, int64_t default_number = 0) const;
};

// Travels after the struct's other fields, and only when it differs from its default.
struct TaggedField : Field {
  int64_t default_number = 0;  // For an integer member; other types default to T{}.
};

constexpr TaggedField Field::tagged(int8_t number, int64_t default_number) const {
  return {{first_version, last_version, first_nullable_version, number, subject}, default_number};
}

constexpr Field between(int16_t first, int16_t last) { return {first, last}; }
constexpr Field since(int16_t version) { return between(version, INT16_MAX); }
constexpr Field until(int16_t version) { return between(0, version); }
constexpr Field nullable_since(int16_t version) { return Field{}.nullable_since(version); }
constexpr Field names(Subject subject) { return Field{}.names(subject); }

constexpr Subject coordinator_subject(int8_t key_type) {
  return key_type == 0 ? Subject::group : key_type == 1 ? Subject::transaction : Subject::none;
}

constexpr Subject resource_subject(int8_t resource_type) {
  return resource_type == 2 ? Subject::topic : resource_type == 32 ? Subject::group : Subject::none;
}

// A visitor that does nothing. It exists so that HasFields can name a call to `fields`.
struct IgnoreFields {
  void operator()(const char*, const auto&, Field = {}) const {}
};

template <class T>
concept HasFields = requires(const T& value, IgnoreFields& visit) {
  T::fields(value, visit);
};

}  // namespace mini_broker::protocol
