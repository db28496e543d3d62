#include "protocol/bytes.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <stdexcept>

namespace mini_broker::protocol {

Bytes::Bytes(std::string content) : size_(content.size()) {
  const auto owner = std::make_shared<std::string>(std::move(content));
  data_ = {owner, owner->data()};
}

Bytes Bytes::allocate(size_t size) {
  Bytes bytes;
  bytes.data_ = std::make_shared_for_overwrite<char[]>(size);
  bytes.size_ = size;
  return bytes;
}

void Bytes::prepare_pages([[maybe_unused]] size_t from, [[maybe_unused]] size_t to) {
#ifdef MADV_POPULATE_WRITE
  static const auto page = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));
  char* const start = mutable_data() + from;
  const size_t into_page = reinterpret_cast<uintptr_t>(start) % page;
  ::madvise(start - into_page, to - from + into_page, MADV_POPULATE_WRITE);
#endif
}

Bytes Bytes::slice(size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset)
    throw std::out_of_range("slice is outside its bytes");
  Bytes part;
  part.data_ = {data_, data_.get() + offset};
  part.size_ = size;
  return part;
}

}  // namespace mini_broker::protocol
