#include "protocol/bytes.hpp"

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

Bytes Bytes::slice(size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset)
    throw std::out_of_range("slice is outside its bytes");
  Bytes part;
  part.data_ = {data_, data_.get() + offset};
  part.size_ = size;
  return part;
}

}  // namespace mini_broker::protocol
