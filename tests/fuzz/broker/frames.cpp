#include "mini_broker/runtime/net/frame_reader.hpp"
#include "tests/fuzz/broker/scene.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/unit/protocol/random_message.hpp"

namespace mini_broker::fuzz {
namespace {

// The first byte of an input.
enum Mode : char {
  byte_stream,
  logins,
  real_clock,
  odd_settings,
  with_acls,
  plain_requests,
  modes = 8
};

// The bytes as a socket would bring them, a piece at a time.
void stream_into(Script& script, std::string_view bytes) {
  FrameReader reader(1 << 16);
  accepts<FrameError>([&] {
    while (!bytes.empty()) {
      const std::span<char> space = reader.space();
      const std::size_t count = bytes.copy(space.data(), std::min<std::size_t>(space.size(), 97));
      bytes.remove_prefix(count);
      reader.arrived(count);
      while (auto frame = reader.next()) script.send_frame({"a"}, std::move(*frame));
    }
  });
}

void run_frames(std::string_view input) {
  Choices choices(input);
  const int mode = choices.below(modes);
  ClusterOptions options{.brokers = mode == byte_stream || mode == logins ? 1 : 3, .debug = false};
  if (mode == logins) options.users = {{"a,b", "secret"}};
  if (mode == logins && choices.one_in(2)) options.config = {{"connections.max.reauth.ms", "2000"}};
  if (mode == real_clock) options.clock = ClockMode::real;
  if (mode == odd_settings) options.config = any_settings(false, choices);
  if (mode == with_acls) {
    options.config = {{"authorizer.class.name", std::string(standard_authorizer)},
                      {"allow.everyone.if.no.acl.found", "true"},
                      {"super.users", choices.one_in(4) ? choices.bytes(24) : "User:a"}};
  }
  std::optional<Scene> scene;
  const bool started = accepts([&] { scene.emplace(options, choices).create_topics(); });
  if (!started) return;
  if (mode == byte_stream) stream_into(scene->script, choices.rest());
  if (mode == logins) scene->log_in();
  scene->play();
  scene->finish();
}

Seeds frame_seeds(Random& random) {
  Seeds seeds;
  protocol::for_each_api([&]<class Request>(std::type_identity<Request>) {
    for (const std::int16_t version : {Request::min_version, Request::max_version}) {
      const auto request = protocol::random_message<Request>(version, random);
      seeds.push_back(char{byte_stream} +
                      std::string(write_request(request, version, 1, "a").view()));
    }
  });
  for (std::size_t size = 10; size < 1000; size += 5) seeds.push_back(random_bytes(random, size));
  return seeds;
}

}  // namespace

FuzzTarget frames_target() { return {"frames", run_frames, frame_seeds}; }

}  // namespace mini_broker::fuzz
