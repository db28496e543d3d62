#include "protocol/batch_layout.hpp"

#include <isa-l/crc.h>

namespace mini_broker::protocol::batch_layout {

uint32_t compute_crc(std::string_view batch) {
  batch.remove_prefix(attributes_at);
  // ISA-L only reads the buffer, and leaves the two inversions of CRC-32C to its caller.
  auto* covered = reinterpret_cast<unsigned char*>(const_cast<char*>(batch.data()));
  return ~crc32_iscsi(covered, static_cast<int>(batch.size()), ~0U);
}

std::string_view plain_records(std::string_view batch, Compression compression,
                               std::string& storage, size_t limit) {
  batch.remove_prefix(records_at);
  if (compression == Compression::none) return batch;
  storage = decompress(compression, batch, limit);
  return storage;
}

}  // namespace mini_broker::protocol::batch_layout
