#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tests/fuzz/target.hpp"

namespace mini_broker::fuzz {

// Changes bytes in place, and returns their new size, which is at most `most`.
using ByteMutator = std::size_t (*)(char* data, std::size_t size, std::size_t most);

// Most changes of bytes only break JSON's syntax, which another library parses. This also changes
// documents as trees, with parts taken from the seeds.
class DocumentMutator {
 public:
  DocumentMutator(const Seeds& seeds, std::size_t documents, ByteMutator mutate_bytes);
  ~DocumentMutator();

  [[nodiscard]] std::string mutate(std::string_view input, std::size_t most, unsigned seed) const;

 private:
  struct Parts;

  std::size_t documents_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mini_broker::fuzz
