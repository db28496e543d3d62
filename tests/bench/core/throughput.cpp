// The brokers' own CPU time for each gigabyte, with the wire driven directly.
#include <cstdlib>
#include <list>

#include <fmt/format.h>

#include "protocol/record_batch.hpp"
#include "tests/bench/core/bare_socket.hpp"
#include "tests/wire/raw_socket.hpp"

namespace bench {
namespace {

namespace wire = mini_broker::protocol;

struct Load {
  std::size_t record_bytes = 100;
  int partitions = 1;
  std::size_t request_bytes = 1'000'000;
};

// The newest versions that name topics and that every peer has.
constexpr std::int16_t produce_version = 7;
constexpr std::int16_t fetch_version = 11;
constexpr double gigabyte = 1e9;

// Requests that between them write one batch to each partition.
struct Sweep {
  Sweep(const Side& side, const Load& load) {
    const std::size_t per_request = load.request_bytes / (load.record_bytes + 10);
    const std::size_t per_batch = std::max<std::size_t>(per_request / load.partitions, 1);
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    std::vector<wire::Record> records(per_batch, {.timestamp = now / std::chrono::milliseconds{1},
                                                  .value = std::string(load.record_bytes, 'x')});
    for (std::size_t i = 0; i < per_batch; ++i) records[i].offset = static_cast<std::int64_t>(i);
    const wire::Bytes batch = wire::build_batch({.leader_epoch = -1}, records);
    bytes = static_cast<double>(batch.size()) * load.partitions;

    wire::ProduceRequest request{.acks = 1, .timeout_ms = 30'000, .topic_data = {{side.topic}}};
    auto& batches = request.topic_data[0].partition_data;
    for (int partition = 0; partition < load.partitions; ++partition) {
      batches.push_back({partition, batch});
      if (batches.size() * per_batch < per_request && partition + 1 < load.partitions) continue;
      frames.push_back(wire::write_request(request, produce_version, 1, "raw"));
      batches.clear();
    }
  }

  void send(support::RawSocket& socket) const {
    for (const wire::Bytes& frame : frames) {
      socket.send(frame.view());
      const auto error = first_error(socket.receive<wire::ProduceRequest>(produce_version));
      if (error != wire::ErrorCode::none) throw std::runtime_error(std::string(name_of(error)));
    }
  }

  std::vector<wire::Bytes> frames;
  double bytes = 0;
};

// `step` returns how many bytes it moved.
double cpu_for_a_gigabyte(const Side& side, const std::function<double()>& step) {
  const double before = side.cpu_ms();
  double moved = 0;
  while (moved < gigabyte / 5) moved += step();
  return (side.cpu_ms() - before) * gigabyte / moved;
}

double produce(const Side& side, const Load& load) {
  const Sweep sweep(side, load);
  support::RawSocket socket(side.bootstrap);
  return cpu_for_a_gigabyte(side, [&] {
    sweep.send(socket);
    return sweep.bytes;
  });
}

// The same records again and again, since the mock keeps only 5 MiB of a partition.
double fetch(const Side& side, const Load& load) {
  support::RawSocket socket(side.bootstrap);
  Sweep(side, load).send(socket);
  wire::FetchRequest request{.min_bytes = 1, .max_bytes = 50 << 20, .topics = {{side.topic}}};
  for (int partition = 0; partition < load.partitions; ++partition)
    request.topics[0].partitions.push_back(
        {.partition = partition, .partition_max_bytes = 1 << 20});
  return cpu_for_a_gigabyte(side, [&] {
    double bytes = 0;
    const auto reply = socket.call(request, fetch_version);
    for (const auto& partition : reply.responses.at(0).partitions) {
      for (const wire::Bytes& part : partition.records) bytes += static_cast<double>(part.size());
    }
    if (bytes == 0) throw std::runtime_error("a fetch got nothing");
    return bytes;
  });
}

void pending_rules(std::size_t request_bytes) {
  using namespace mini_broker;
  for (const auto run : {produce, fetch}) {
    const auto with_rules = [=](int count) {
      return [=] {
        Ours side({.nodes = 1});
        for (int i = 0; i < count; ++i) {
          const Record far{1'000'000'000 + i};
          const Point point = run == produce ? appended({"t", 0}, far) : delivered({"t", 0}, far);
          side.cluster.when(point).then(advance(std::chrono::seconds{1}));
        }
        return run(side, {.request_bytes = request_bytes});
      };
    };
    compare(fmt::format("{} {} kB a request, while rules wait for later records of that partition",
                        run == produce ? "Produce" : "Fetch", request_bytes / 1000),
            9, {{"no rules", with_rules(0)}, {"1,000 rules", with_rules(1000)}}, "CPU ms/GB");
  }
}

void memory() {
  fmt::print("\nMemory for 200 MB of records\n");
  std::list<Ours> kept;
  for (const Load load : {Load{}, Load{.request_bytes = 16'000}, Load{.partitions = 1000}}) {
    const Ours& side = kept.emplace_back(Shape{load.partitions, 1});
    const Sweep sweep(side, load);
    support::RawSocket socket(side.bootstrap);
    const double before = resident_kb();
    double stored = 0;
    while (stored < gigabyte / 5) {
      sweep.send(socket);
      stored += sweep.bytes;
    }
    fmt::print("  batches of {:>7.0f} bytes: {:.3f} times the stored bytes, the history included\n",
               sweep.bytes / load.partitions, (resident_kb() - before) * 1024 / stored);
  }
}

}  // namespace

void throughput() {
  // First, since memory that the process has used before would not count.
  if (std::getenv("BENCH_ONLY") == nullptr) memory();
  for (const auto run : {produce, fetch}) {
    for (const Load load : {Load{100, 1}, Load{10'000, 1}, Load{100, 1000}, Load{10'000, 1000}}) {
      auto contenders = everyone({load.partitions, 1}, [=](Side& side) { return run(side, load); });
      contenders.push_back({"a bare socket, the floor", [=] {
                              return run(BareSocket({load.partitions, 1}), load);
                            }});
      compare(fmt::format("{} records of {} bytes, {} partitions",
                          run == produce ? "Produce" : "Fetch", load.record_bytes, load.partitions),
              5, contenders, "CPU ms/GB");
    }
  }
  pending_rules(1'000'000);
  pending_rules(16'000);
}

}  // namespace bench
