#include <gtest/gtest.h>

#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "protocol/big_endian.hpp"
#include "protocol/client/client_codec.hpp"
#include "tests/unit/protocol/random_message.hpp"
#include "tests/unit/protocol/test_bytes.hpp"

namespace mini_broker::protocol {
namespace {

struct Sample {
  std::string json;
  Bytes frame;
};

// One direction of one API with its types erased, so that each property compiles once.
struct Direction {
  Sample (*make)(int16_t version, std::mt19937_64& random);
  std::string (*decode)(const Bytes& frame, int16_t version);
};

struct Api {
  ApiKey key;
  int16_t min_version, max_version;
  Direction request, response;
  // Fails a random request, and gives the error that its client would find in the reply.
  ErrorCode (*fail)(int16_t version, std::mt19937_64& random, ErrorCode error);
};

template <class Request>
struct Erased {
  using Response = typename Request::Response;

  static Sample make_request(int16_t version, std::mt19937_64& random) {
    const auto request = random_message<Request>(version, random);
    return {to_json(request, version), write_request(request, version, 7, "client")};
  }

  static std::string decode_request(const Bytes& frame, int16_t version) {
    const auto request = read_request<Request>(frame, read_request_header(frame));
    subjects_of(request);
    return to_json(request, version);
  }

  static Sample make_response(int16_t version, std::mt19937_64& random) {
    const auto response = random_message<Response>(version, random);
    return {to_json(response, version), joined(write_response<Request>(response, version, 7))};
  }

  static std::string decode_response(const Bytes& frame, int16_t version) {
    return to_json(read_response<Request>(frame, version), version);
  }

  static ErrorCode fail(int16_t version, std::mt19937_64& random, ErrorCode error) {
    const Response reply = error_response(random_message<Request>(version, random), error);
    const Bytes frame = without_prefix(joined(write_response<Request>(reply, version, 7)));
    return first_error(read_response<Request>(frame, version));
  }
};

std::vector<Api> every_api() {
  std::vector<Api> apis;
  for_each_api([&]<class Request>(std::type_identity<Request>) {
    using Of = Erased<Request>;
    apis.push_back({Request::key,
                    Request::min_version,
                    Request::max_version,
                    {Of::make_request, Of::decode_request},
                    {Of::make_response, Of::decode_response},
                    Of::fail});
  });
  return apis;
}

void for_every_version(void (*check)(const Api&, int16_t version, std::mt19937_64& random)) {
  for (const Api& api : every_api()) {
    for (int16_t version = api.min_version; version <= api.max_version; ++version) {
      SCOPED_TRACE(std::string{name_of(api.key)} + " v" + std::to_string(version));
      std::mt19937_64 random(100 * static_cast<int>(api.key) + version);
      check(api, version, random);
    }
  }
}

TEST(EveryApi, ReadsBackWhatItWrote) {
  for_every_version([](const Api& api, int16_t version, std::mt19937_64& random) {
    for (const Direction& direction : {api.request, api.response}) {
      for (int round = 0; round < 20; ++round) {
        const Sample sample = direction.make(version, random);
        ASSERT_EQ(load_big_endian<uint32_t>(sample.frame.data()), sample.frame.size() - 4);
        ASSERT_EQ(direction.decode(without_prefix(sample.frame), version), sample.json);
      }
    }
  });
}

TEST(EveryApi, RefusesEveryTruncatedRequest) {
  for_every_version([](const Api& api, int16_t version, std::mt19937_64& random) {
    const Bytes frame = without_prefix(api.request.make(version, random).frame);
    for (size_t size = 0; size < frame.size(); ++size) {
      ASSERT_THROW(api.request.decode(first_bytes(frame, size), version), DecodeError) << size;
    }
  });
}

TEST(EveryApi, ReadsOrRefusesAMutatedFrame) {
  for_every_version([](const Api& api, int16_t version, std::mt19937_64& random) {
    for (const Direction& direction : {api.request, api.response}) {
      for (int round = 0; round < 20; ++round) {
        const Bytes frame = mutated(without_prefix(direction.make(version, random).frame), random);
        ASSERT_NO_THROW(decode_failure([&] { direction.decode(frame, version); }));
      }
    }
  });
}

// A request that names nothing may have nowhere to carry an error, so not every round shows one.
TEST(EveryApi, CarriesAnErrorInEveryVersion) {
  for_every_version([](const Api& api, int16_t version, std::mt19937_64& random) {
    int carried = 0;
    for (int round = 0; round < 30; ++round) {
      const ErrorCode error = api.fail(version, random, ErrorCode::not_coordinator);
      if (error == ErrorCode::none) continue;
      ASSERT_EQ(error, ErrorCode::not_coordinator);
      ++carried;
    }
    const bool reply_has_no_place_for_one = api.key == ApiKey::describe_log_dirs && version < 3;
    EXPECT_EQ(carried == 0, reply_has_no_place_for_one);
  });
}

}  // namespace

}  // namespace mini_broker::protocol
