#include "mini_broker/net/record_arena.hpp"

#include <sys/mman.h>

#include <memory>

namespace mini_broker {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
constexpr std::size_t block_bytes = 16 * huge_page_bytes;
// From here on, a huge page that is left half used is little beside what was stored.
constexpr std::size_t heavy_producer_bytes = 8 * huge_page_bytes;

protocol::Bytes huge_block() {
  protocol::Bytes whole = protocol::Bytes::allocate(block_bytes + huge_page_bytes);
  void* start = whole.mutable_data();
  std::size_t room = whole.size();
  std::align(huge_page_bytes, block_bytes, start, room);
#ifdef MADV_HUGEPAGE
  ::madvise(start, block_bytes, MADV_HUGEPAGE);
#endif
  return whole.slice(whole.size() - room, block_bytes);
}

}  // namespace

protocol::Bytes RecordArena::allocate(std::size_t size) {
  allocated_ += size;
  if (allocated_ < heavy_producer_bytes || size > huge_page_bytes)
    return protocol::Bytes::allocate(size);
  if (size > free_.size()) free_ = huge_block();
  protocol::Bytes taken = free_.slice(0, size);
  free_ = free_.slice(size, free_.size() - size);
  return taken;
}

}  // namespace mini_broker
