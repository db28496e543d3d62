#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// These throw UsageError, which names the file.
namespace mini_broker::pact {

// Makes the folders on the way. A reader sees the old contents or the new, never a part.
void replace_file(const std::filesystem::path& path, std::string_view contents);

// A user's name as one part of a path, which cannot lead out of its folder.
std::string file_name_for(std::string_view name);

}  // namespace mini_broker::pact
