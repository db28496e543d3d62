#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace mini_broker::protocol {

// A range of bytes with shared ownership. Copies and slices see each other's writes.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string content);
  Bytes(const Bytes&) = default;
  Bytes& operator=(const Bytes&) = default;
  Bytes(Bytes&& other) noexcept
      : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  Bytes& operator=(Bytes&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  // Uninitialised bytes, in one allocation.
  static Bytes allocate(size_t size);

  // A hint that this range is about to be written. One call costs far less than a fault a page.
  void prepare_pages(size_t from, size_t to);

  // Never null, so that it may be passed to memcpy even when empty.
  const char* data() const { return data_ ? data_.get() : ""; }
  char* mutable_data() { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data(), size_}; }

  // Keeps the whole allocation alive. Throws std::out_of_range if the range is not inside this one.
  Bytes slice(size_t offset, size_t size) const;

  bool operator==(const Bytes& other) const { return view() == other.view(); }

 private:
  std::shared_ptr<char[]> data_;
  size_t size_ = 0;
};

}  // namespace mini_broker::protocol
