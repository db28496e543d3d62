#include "protocol/client/client_codec.hpp"

#include "protocol/framing.hpp"
#include "protocol/reader.hpp"
#include "protocol/writer.hpp"

namespace mini_broker::protocol {

template <class Request>
Bytes write_request(const Request& request, int16_t version, int32_t correlation_id,
                    std::string_view client_id) {
  Writer writer{version, is_flexible<Request>(version)};
  writer.write(static_cast<int16_t>(Request::key));
  writer.write(version);
  writer.write(correlation_id);
  writer.write_classic_string(client_id);
  writer.write_header_tags();
  writer.write(request);
  return writer.take_frame();
}

template <class Request>
typename Request::Response read_response(const Bytes& frame, int16_t version) {
  Reader reader{frame, name_of(Request::key), version, is_flexible<Request>(version)};
  reader.skip(sizeof(RequestHeader::correlation_id));
  if (response_header_may_have_tags(Request::key)) reader.skip_header_tags();
  typename Request::Response response;
  reader.read(response);
  if (reader.position() != frame.size()) reader.fail("bytes follow the last field");
  return response;
}

#define MINI_BROKER_INSTANTIATE(Api)                                                     \
  template Bytes write_request(const Api##Request&, int16_t, int32_t, std::string_view); \
  template Api##Response read_response<Api##Request>(const Bytes&, int16_t);
MINI_BROKER_FOR_EACH_API(MINI_BROKER_INSTANTIATE)
#undef MINI_BROKER_INSTANTIATE

}  // namespace mini_broker::protocol
