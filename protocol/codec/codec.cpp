#include "protocol/codec.hpp"

#include <optional>
#include <utility>

#include "protocol/framing.hpp"
#include "protocol/messages.hpp"
#include "protocol/reader.hpp"
#include "protocol/writer.hpp"

namespace mini_broker::protocol {
namespace {

Reader open_request_body(const Bytes& frame, const RequestHeader& header, int16_t min_version,
                         int16_t max_version, bool flexible) {
  Reader reader{frame, name_of(header.api_key), header.api_version, flexible};
  if (header.api_version < min_version || header.api_version > max_version) {
    reader.fail("the supported versions are " + std::to_string(min_version) + " to " +
                std::to_string(max_version));
  }
  reader.skip(header.body_offset);
  reader.skip_header_tags();
  return reader;
}

}  // namespace

RequestHeader read_request_header(const Bytes& frame) {
  Reader reader{frame, "RequestHeader", 1, false};
  RequestHeader header;
  int16_t key = 0;
  std::optional<std::string> client_id;
  reader("api_key", key);
  reader("api_version", header.api_version);
  reader("correlation_id", header.correlation_id);
  reader("client_id", client_id);
  header.api_key = ApiKey{key};
  header.client_id = std::move(client_id).value_or("");
  header.body_offset = reader.position();
  return header;
}

template <class Request>
Request read_request(const Bytes& frame, const RequestHeader& header) {
  Request request;
  Reader reader = open_request_body(frame, header, Request::min_version, Request::max_version,
                                    is_flexible<Request>(header.api_version));
  reader.read(request);
  reader.check_names(header.client_id.size());
  return request;
}

template <class Request>
std::vector<Bytes> write_response(const typename Request::Response& response, int16_t version,
                                  int32_t correlation_id) {
  Writer writer{version, is_flexible<Request>(version)};
  writer.write(correlation_id);
  if (response_header_may_have_tags(Request::key)) writer.write_header_tags();
  writer.write(response);
  return writer.take_frame_chunks();
}

#define MINI_BROKER_INSTANTIATE(Api)                                      \
  template Api##Request read_request(const Bytes&, const RequestHeader&); \
  template std::vector<Bytes> write_response<Api##Request>(const Api##Response&, int16_t, int32_t);
MINI_BROKER_FOR_EACH_API(MINI_BROKER_INSTANTIATE)
#undef MINI_BROKER_INSTANTIATE

}  // namespace mini_broker::protocol
