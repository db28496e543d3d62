#include <set>

#include <fmt/format.h>

#include "mini_broker/base/json/path.hpp"
#include "mini_broker/base/text.hpp"
#include "mini_broker/registry/protobuf/files.hpp"

namespace mini_broker::registry::proto {
namespace {

struct FirstLinkError : pb::DescriptorPool::ErrorCollector {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(const std::string& /*file*/, const std::string& element, const pb::Message* /*at*/,
                ErrorLocation /*part*/, const std::string& message) override {
#else
  void RecordError(absl::string_view /*file*/, absl::string_view element, const pb::Message* /*at*/,
                   ErrorLocation /*part*/, absl::string_view message) override {
#endif
    if (!text.empty()) return;
    text = printable(shortened(std::string(element) + ": " + std::string(message), 600));
  }

  std::string text;
};

// Keeps what libprotobuf itself declares, such as `packed` and `allow_alias`.
void drop_unknown_options(pb::Message& options, const pb::FieldDescriptor& list) {
  const pb::Reflection& reflection = *options.GetReflection();
  for (int index = reflection.FieldSize(options, &list); index-- > 0;) {
    const auto& option = static_cast<const pb::UninterpretedOption&>(
        reflection.GetRepeatedMessage(options, &list, index));
    if (option.name_size() == 1 && !option.name(0).is_extension() &&
        options.GetDescriptor()->FindFieldByName(option.name(0).name_part()) != nullptr) {
      continue;
    }
    reflection.SwapElements(&options, &list, index, reflection.FieldSize(options, &list) - 1);
    reflection.RemoveLast(&options, &list);
  }
}

// libprotobuf recurses on the parts of an option's name.
void check_option_names(pb::Message& options, const pb::FieldDescriptor& list) {
  for (const auto& option :
       options.GetReflection()->GetRepeatedFieldRef<pb::UninterpretedOption>(options, &list)) {
    if (option.name().size() <= static_cast<int>(max_block_depth)) continue;
    throw UsageError(fmt::format("the option {} is nested more than {} deep",
                                 json::quote(option.name(0).name_part()), max_block_depth));
  }
}

class Linker {
 public:
  Linker(pb::DescriptorPool& pool, const Files& imports) : pool_(&pool), imports_(&imports) {}

  const pb::FileDescriptor* build(const std::string& name, const File& given) {
    enter(name, given);
    File file = given;
    file.set_name(name);
    each_options(file, check_option_names);
    build_imports(given, file);
    open_.erase(name);
    FirstLinkError error;
    if (const auto* built = pool_->BuildFileCollectingErrors(file, &error)) return built;
    // Confluent's registry does not check custom options, nor ask for the files that define them.
    each_options(file, drop_unknown_options);
    error.text.clear();
    if (const auto* built = pool_->BuildFileCollectingErrors(file, &error)) return built;
    if (missing_.empty()) throw UsageError(error.text);
    throw UsageError(fmt::format("{} The import {} is not among the references.", error.text,
                                 json::quote(*missing_.begin())));
  }

 private:
  void enter(const std::string& name, const File& file) {
    if (!open_.insert(name).second) throw UsageError(json::quote(name) + " imports itself");
    if (open_.size() > max_import_depth) {
      throw UsageError(fmt::format("its imports go more than {} deep", max_import_depth));
    }
    bytes_ += file.ByteSizeLong();
    messages_ += check_limits(file);
    if (bytes_ > max_linked_bytes || messages_ > max_linked_messages) {
      throw UsageError(fmt::format("with its imports it has more than {} MiB or {} messages",
                                   max_linked_bytes >> 20, max_linked_messages));
    }
  }

  [[nodiscard]] const File* find(const std::string& name) const {
    const File* const known = known_file(name);
    const auto given = imports_->find(name);
    // Google's own must be the ones that libprotobuf was built with.
    if (given == imports_->end() || (known != nullptr && known->package() == "google.protobuf"))
      return known;
    return given->second;
  }

  // Leaves in `file` only the imports that exist. The others matter only if a type is missing.
  void build_imports(const File& given, File& file) {
    file.clear_dependency();
    file.clear_public_dependency();
    file.clear_weak_dependency();
    const std::set<int> shared(given.public_dependency().begin(), given.public_dependency().end());
    std::set<std::string> seen;
    for (int index = 0; index < given.dependency_size(); ++index) {
      const std::string& name = given.dependency(index);
      const File* const import = find(name);
      if (import == nullptr) missing_.insert(name);
      if (import == nullptr || !seen.insert(name).second) continue;
      if (pool_->FindFileByName(name) == nullptr) build(name, *import);
      if (shared.contains(index)) file.add_public_dependency(file.dependency_size());
      file.add_dependency(name);
    }
  }

  pb::DescriptorPool* pool_;
  const Files* imports_;
  std::set<std::string> open_;
  std::set<std::string> missing_;
  std::size_t bytes_ = 0;
  std::size_t messages_ = 0;
};

}  // namespace

std::unique_ptr<Linked> link(const File& file, const Files& imports) {
  auto linked = std::make_unique<Linked>();
  // The name is Confluent's, since text has none.
  linked->file = Linker(linked->pool, imports).build("default", file);
  return linked;
}

}  // namespace mini_broker::registry::proto
