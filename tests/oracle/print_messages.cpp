// Prints random messages of every API and version as we encode them and as we name their fields,
// and batches as we build and cut them. CodecCheck.java reads them with Kafka's codec.
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "protocol/client/client_codec.hpp"
#include "protocol/record_batch.hpp"
#include "tests/unit/protocol/random_message.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

void print_message(std::string_view kind, ApiKey key, int version, const Bytes& frame,
                   const std::string& fields) {
  std::cout << kind << ' ' << static_cast<int>(key) << ' ' << version << ' ';
  PrintTo(without_prefix(frame), &std::cout);
  std::cout << ' ' << fields << '\n';
}

template <class Request>
void print_api(std::mt19937_64& random) {
  constexpr int samples = 20;
  for (int16_t version = Request::min_version; version <= Request::max_version; ++version) {
    for (int sample = 0; sample < samples; ++sample) {
      const auto request = random_message<Request>(version, random);
      print_message("request", Request::key, version, write_request(request, version, 1, "client"),
                    to_json(request, version));
      const auto response = random_message<typename Request::Response>(version, random);
      print_message("response", Request::key, version,
                    joined(write_response<Request>(response, version, 1)),
                    to_json(response, version));
    }
  }
}

// Each record's value is its offset. There are enough of them to fill several compressed blocks.
void print_batches() {
  constexpr int built = 9000;
  constexpr int kept = 8000;
  std::vector<Record> records;
  records.reserve(built);
  for (int offset = 0; offset < built; ++offset) {
    records.push_back({offset, offset, "key", std::to_string(offset)});
  }
  for (const Compression codec : {Compression::none, Compression::gzip, Compression::snappy,
                                  Compression::lz4, Compression::zstd}) {
    std::cout << "batch " << name_of(codec) << ' ' << kept << ' ';
    PrintTo(cut_batch(build_batch({.compression = codec}, records), kept - 1), &std::cout);
    std::cout << '\n';
  }
}

}  // namespace
}  // namespace mini_broker::protocol

int main() {
  namespace protocol = mini_broker::protocol;
  std::mt19937_64 random{1};
  protocol::for_each_api(
      [&]<class Request>(std::type_identity<Request>) { protocol::print_api<Request>(random); });
  protocol::print_batches();
}
