#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "protocol/api_key.hpp"
#include "protocol/bytes.hpp"
#include "protocol/decode_error.hpp"
#include "protocol/error_code.hpp"
#include "protocol/uuid.hpp"

namespace mini_broker::protocol {

// The broker's side of the wire. The templates exist for every API in messages.hpp.

// The most elements that all the arrays of one message may hold together.
inline constexpr size_t max_array_elements = 1'000'000;
// A name may be copied or compared once for each element. This limits a request's elements times
// the length of its longest name, if that is longer than a topic's can be.
inline constexpr size_t max_repeated_name_bytes = size_t{64} << 20;
// Kafka's limit, in every version.
inline constexpr size_t max_string_bytes = INT16_MAX;

struct RequestHeader {
  ApiKey api_key{};
  int16_t api_version = 0;
  int32_t correlation_id = 0;
  std::string client_id;   // Empty if null.
  size_t body_offset = 0;  // Before the header's tags, if it has any.
};

// `frame` has no length prefix. Accepts any key and version. Throws DecodeError.
RequestHeader read_request_header(const Bytes& frame);

// Bytes fields are slices of `frame`. Like Kafka, ignores whatever follows the last field.
// Throws DecodeError, also for a version outside the request's range.
template <class Request>
Request read_request(const Bytes& frame, const RequestHeader& header);

// The whole frame, length prefix included, as chunks for a gathered write. Large Bytes fields are
// shared, not copied. A null that the version cannot carry is written as empty, and a string is cut
// to max_string_bytes. Throws std::length_error if the frame would pass 2 GiB.
template <class Request>
std::vector<Bytes> write_response(const typename Request::Response& response, int16_t version,
                                  int32_t correlation_id);

// What a request names, in the order that it names them.
struct Subjects {
  struct Partition {
    std::string topic;  // Empty if named by id. Cut to 256 bytes, which no legal name reaches.
    Uuid topic_id;
    int32_t partition = -1;  // -1 if the topic is named without partitions.
  };

  std::vector<std::string> groups;
  std::string member_id, transactional_id;  // The first, if there are several.
  std::vector<Partition> partitions;
};

template <class Request>
Subjects subjects_of(const Request& request);

// The first error at any level, in wire order, whichever versions carry it.
template <class Response>
ErrorCode first_error(const Response& response);

}  // namespace mini_broker::protocol
