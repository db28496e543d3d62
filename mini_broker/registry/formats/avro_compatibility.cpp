#include <fmt/format.h>

#include "mini_broker/base/json/path.hpp"
#include "mini_broker/registry/formats/avro.hpp"

namespace mini_broker::registry {
namespace {

bool promotes(AvroKind from, AvroKind to) {
  if (from >= AvroKind::int32 && to <= AvroKind::float64 && from < to) return true;
  return (from == AvroKind::bytes && to == AvroKind::string) ||
         (from == AvroKind::string && to == AvroKind::bytes);
}

// Whether the kinds and names match. Fields and items are compared later.
bool pairs_with(const AvroType& reader, const AvroType& writer) {
  if (reader.kind != writer.kind) return promotes(writer.kind, reader.kind);
  return avro_simple_name(reader.name) == avro_simple_name(writer.name) ||
         reader.aliases.contains(writer.name);
}

class AvroResolution {
 public:
  Outcome run(const AvroType& reader, const AvroType& writer) {
    return walk_.run([&] { return reads(reader, writer); });
  }

 private:
  Verdict reads(const AvroType& reader, const AvroType& writer) {
    walk_.spend();
    if (writer.kind == AvroKind::choice) {
      Verdict verdict = Verdict::yes;
      for (const AvroType* branch : writer.members) verdict &= reads(reader, *branch);
      return verdict;
    }
    if (reader.kind == AvroKind::choice) return some_branch_reads(reader, writer);
    if (!pairs_with(reader, writer)) {
      return walk_.no(fmt::format("{} is written, but {} is read", json::quote(writer.name),
                                  json::quote(reader.name)));
    }
    if (reader.kind <= AvroKind::string) return Verdict::yes;
    return walk_.once({&reader, &writer}, [&] { return reads_inside(reader, writer); });
  }

  Verdict some_branch_reads(const AvroType& reader, const AvroType& writer) {
    walk_.spend(reader.members.size());
    std::vector<const AvroType*> branches;
    for (const AvroType* branch : reader.members) {
      if (pairs_with(*branch, writer)) branches.push_back(branch);
    }
    if (branches.empty()) {
      return walk_.no(json::quote(writer.name) + " is written, but the reader's union lacks it");
    }
    return walk_.any(branches.size(),
                     [&](std::size_t index) { return reads(*branches[index], writer); });
  }

  Verdict reads_inside(const AvroType& reader, const AvroType& writer) {
    if (reader.kind == AvroKind::enumeration) return reads_symbols(reader, writer);
    if (!reader.members.empty()) {
      return walk_.at("*", [&] { return reads(*reader.members[0], *writer.members[0]); });
    }
    if (reader.size != writer.size) {
      return walk_.no(fmt::format("{} bytes are written, but {} read", writer.size, reader.size));
    }
    Verdict verdict = Verdict::yes;
    for (const AvroField& field : reader.fields) {
      verdict &= walk_.at(field.name, [&] { return reads_field(field, writer); });
    }
    return verdict;
  }

  Verdict reads_symbols(const AvroType& reader, const AvroType& writer) {
    Verdict verdict = Verdict::yes;
    if (reader.has_default_symbol) return verdict;
    walk_.spend(writer.symbols.size());
    for (const std::string& symbol : writer.symbols) {
      if (reader.places.contains(symbol)) continue;
      verdict &= walk_.no(fmt::format("the reader's enum lacks {}, and has no default", symbol));
    }
    return verdict;
  }

  Verdict reads_field(const AvroField& field, const AvroType& writer) {
    walk_.spend(1 + field.aliases.size());
    std::set<std::size_t> sources;
    const auto look_for = [&](const std::string& name) {
      const auto found = writer.places.find(name);
      if (found != writer.places.end()) sources.insert(found->second);
    };
    look_for(field.name);
    for (const std::string& alias : field.aliases) look_for(alias);
    if (sources.size() > 1) return walk_.no("its name and aliases fit several written fields");
    if (!sources.empty()) return reads(*field.type, *writer.fields[*sources.begin()].type);
    if (field.has_default) return Verdict::yes;
    return walk_.no("the field is not written, and the reader has no default for it");
  }

  Comparison walk_;
};

}  // namespace

Outcome avro_reads(const AvroType& reader, const AvroType& writer) {
  return AvroResolution().run(reader, writer);
}

}  // namespace mini_broker::registry
