#include "mini_broker/runtime/net/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <mutex>
#include <unordered_map>

#include "mini_broker/base/environment.hpp"
#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/work.hpp"
#include "mini_broker/model/json/history_file.hpp"
#include "mini_broker/runtime/attached_registry.hpp"
#include "mini_broker/runtime/net/addresses.hpp"
#include "mini_broker/runtime/net/held_traffic.hpp"
#include "mini_broker/runtime/net/io_thread.hpp"
#include "mini_broker/runtime/net/node_ports.hpp"
#include "mini_broker/runtime/net/own_addresses.hpp"
#include "mini_broker/runtime/net/pollers.hpp"
#include "mini_broker/runtime/net/session.hpp"
#include "mini_broker/runtime/net/tls_context.hpp"
#include "mini_broker/runtime/net/tls_stream.hpp"
#include "mini_broker/runtime/polling.hpp"

namespace mini_broker {
namespace {

namespace asio = boost::asio;
using SteadyClock = std::chrono::steady_clock;

ClusterOptions resolved(ClusterOptions options) {
  resolve_addresses(options);
  if (options.max_events == 0) refuse("max_events must be at least 1");
  if (!options.debug) options.debug = environment_variable("MINI_BROKER_DEBUG") == "1";
  return options;
}

Micros wall_time() {
  return std::chrono::duration_cast<Micros>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

// Any thread may give the broker an input, under the lock. Only the I/O thread touches sockets.
class Runtime::Shell final : Session::Owner, NodePorts::Owner, DrivenCluster {
 public:
  explicit Shell(ClusterOptions options) : broker_(resolved(std::move(options)), wall_time()) {
    const bool has_tls = std::ranges::any_of(
        listeners(), [](const ListenerPlan& listener) { return listener.tls != Tls::off; });
    if (!has_tls && !broker_.options.tls_dir.empty()) refuse("tls_dir is set, but TLS is off");
    for (const ListenerPlan& listener : listeners()) check_hosts(listener);
    for (std::size_t index = 0; index < listeners().size(); ++index)
      ports_.open_entrance({.listener = index});
    // After the ports, so that a cluster that cannot start leaves the files of a running one alone.
    if (has_tls) tls_.emplace(broker_.options.tls_dir, listeners());
    if (!broker_.options.history_file.empty()) {
      broker_.journal.stream_to(
          open_history_file(broker_.options.history_file, [this](std::string why) {
            broker_.fail({std::move(why), {}, FailureKind::internal});
          }));
    }
    if (broker_.storage != nullptr) step([this] { broker_.storage->restore(broker_); });
    carry_out();
    std::function<void()> turn;
    if (is_virtual_) turn = [this] { take_turn(); };
    thread_.emplace(
        io_, [this](const std::exception& error) { io_step([&] { broker_.report_bug(error); }); },
        std::move(turn));
  }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() = default;

  [[nodiscard]] const ClusterOptions& options() const { return broker_.options; }
  [[nodiscard]] const std::vector<ListenerPlan>& listeners() const {
    return broker_.nodes.listeners();
  }

  [[nodiscard]] const Certificates& certificates() const {
    if (!tls_) refuse("there are no certificates, since TLS is off");
    return tls_->certificates();
  }

  void input(const std::function<void(Broker&)>& use) {
    std::exception_ptr refusal;
    const bool has_output = step([&] {
      try {
        use(broker_);
      } catch (...) {
        refusal = std::current_exception();
      }
    });
    has_output ? on_io_thread([this] { carry_out(); }) : interrupt_driver();
    if (refusal) std::rethrow_exception(refusal);
  }

  void listen_for(const std::string& client) {
    on_io_thread([&] {
      const std::lock_guard lock(mutex_);
      if (!broker_.nodes.has_ports(client)) {
        close_unused_addresses();
        ports_.open_entrance({client});
      }
      own_addresses_.handed_out(client, now());
    });
  }

  void drive(const MakeDriver& make) {
    if (driver_ != nullptr) return;
    on_io_thread([&] {
      const std::lock_guard lock(mutex_);
      if (driver_ != nullptr) return;
      own_driver_ = make(now(), broker_.started_at);
      for (const int port : ports_.numbers()) own_driver_->add_port(port, 0);
      for (const auto& [port, thread] : servers_) own_driver_->add_port(port, thread);
      held_.attach(*own_driver_);
      timer_.cancel();
      holds_ = true;
      turned_at_ = SteadyClock::now();
      driver_ = own_driver_.get();
    });
  }

  void release_last_requests() {
    if (driver_ == nullptr) return;
    std::future<void> released;
    on_io_thread([&] { released = last_requests_wanted_.emplace_back().get_future(); });
    released.wait();
  }

  void add_server(int port, int thread) {
    const std::lock_guard lock(mutex_);
    servers_.emplace_back(port, thread);
    if (driver_ != nullptr) own_driver_->add_port(port, thread);
  }

  [[nodiscard]] ClockDriver* driver() const { return driver_; }
  [[nodiscard]] const HeldTraffic& held() const { return held_; }
  Pollers& pollers() { return pollers_; }

 private:
  void on_io_thread(const std::function<void()>& task) {
    std::packaged_task<void()> packaged(task);
    auto done = packaged.get_future();
    asio::post(io_, [packaged = std::make_shared<std::packaged_task<void()>>(std::move(packaged))] {
      (*packaged)();
    });
    interrupt_driver();
    done.get();
  }

  // With the broker locked.
  void close_unused_addresses() {
    // The virtual clock takes a port to be ours for good, and an outage keeps every client away.
    if (is_virtual_ || broker_.nodes.running().empty()) return;
    const auto may_return = [this](const std::string& client) {
      return broker_.clients.is_unheard(client) ||
             std::ranges::any_of(broker_.groups.all(), [&](const auto& entry) {
               return entry.second.has_client(client);
             });
    };
    while (ports_.are_many()) {
      const auto client = own_addresses_.take_unused(now(), may_return);
      if (!client) return;
      ports_.close_entrance({*client});
    }
  }

  void interrupt_driver() const {
    if (ClockDriver* driving = driver_) driving->interrupt();
  }

  [[nodiscard]] Micros now() const {
    ClockDriver* driving = driver_;
    return driving != nullptr ? driving->now()
                              : std::chrono::duration_cast<Micros>(SteadyClock::now() - started_);
  }

  // One input. Returns whether there is anything for the I/O thread to do.
  template <class Change>
  bool step(const Change& change) {
    const std::lock_guard lock(mutex_);
    broker_.set_time(now());
    change();
    broker_.settle();
    return !broker_.connections.outputs().empty() || needs_earlier_wakeup();
  }

  template <class Change>
  void io_step(const Change& change) {
    if (step(change)) carry_out();
  }

  [[nodiscard]] bool needs_earlier_wakeup() const {
    return driver_ == nullptr && broker_.next_wakeup().value_or(Micros::max()) < wakeup_;
  }

  void carry_out() {
    std::vector<Output> outputs;
    {
      const std::lock_guard lock(mutex_);
      outputs.swap(broker_.connections.outputs());
      // A later wakeup is left as it is: waking for nothing costs less than setting the timer
      // often.
      if (needs_earlier_wakeup()) set_wakeup(*broker_.next_wakeup());
    }
    for (Output& output : outputs) {
      const bool is_reply = output.kind == Output::Kind::send || output.kind == Output::Kind::close;
      const ConnectionId id = output.connection;
      if (holds_ && is_reply && sessions_.contains(id)) {
        held_.hold_reply(id, [this, output = std::move(output)]() mutable { carry_out(output); });
      } else {
        carry_out(output);
      }
    }
  }

  void set_wakeup(Micros when) {
    wakeup_ = when;
    timer_.expires_at(started_ + when);
    timer_.async_wait([this](boost::system::error_code error) {
      if (!error) io_step([this] { wakeup_ = Micros::max(); });
    });
  }

  void carry_out(Output& output) {
    using Kind = Output::Kind;
    if (output.kind == Kind::open_ports || output.kind == Kind::move_ports)
      return bring_up(output.node, output.kind == Kind::move_ports);
    if (output.kind == Kind::listen || output.kind == Kind::stop_listening)
      return ports_.set_listening(output.node, output.kind == Kind::listen);
    const auto found = sessions_.find(output.connection);
    if (found == sessions_.end()) return;
    Session& session = *found->second;
    if (output.kind == Kind::send) session.send(std::move(output.chunks));
    if (output.kind == Kind::resume) session.resume();
    if (output.kind == Kind::close) session.close();
  }

  void fail(const std::string& reason) override {
    if (step([&] { broker_.fail({reason, {}, FailureKind::internal}); }))
      asio::post(io_, [this] { carry_out(); });
  }

  void bring_up(int node, bool has_moved) {
    try {
      step([&] {
        if (!broker_.nodes.exists(node)) return;
        ports_.open_node(node, has_moved);
        broker_.nodes.start(node);
      });
    } catch (const std::runtime_error& error) {
      const std::string why = fmt::format("node {} could not start: {}", node, error.what());
      fail(why);
      step([&] {
        broker_.nodes.start_error = why;
        // Kept, a new node would stop a data folder from opening while its port is taken.
        if (!has_moved) broker_.nodes.remove(node);
      });
    }
    asio::post(io_, [this] { carry_out(); });
  }

  void port_opened(int port) override {
    if (driver_ != nullptr) own_driver_->add_port(port, 0);
  }

  void accept(const Entrance& entrance, int node, asio::ip::tcp::socket socket) override {
    const ConnectionId id = ++connections_opened_;
    boost::system::error_code gone;
    const std::string host = socket.remote_endpoint(gone).address().to_string();
    if (is_virtual_)
      held_.opened(id, {socket.remote_endpoint(gone).port(), socket.local_endpoint(gone).port()});
    const ListenerPlan& listener = listeners()[entrance.listener];
    const auto session = std::make_shared<Session>(
        static_cast<Session::Owner&>(*this), id, std::move(socket), max_frame_bytes_,
        listener.tls == Tls::off
            ? nullptr
            : std::make_unique<TlsStream>(tls_->get(), listener.tls == Tls::mutual));
    sessions_[id] = session;
    if (!entrance.owner.empty()) own_addresses_.connected(entrance.owner, id);
    io_step([&] {
      if (listener.sasl.wanted() && driver_ == nullptr)
        broker_.connections.clock_drift = wall_time() - broker_.started_at - broker_.pacing.now();
      broker_.connections.opened(
          {id, node, entrance.owner, entrance.owner, host, entrance.listener});
    });
    session->resume();
  }

  bool on_frame(ConnectionId id, protocol::Bytes frame) override {
    if (is_virtual_) held_.note_request(id);
    if (holds_) return hold_frame(id, std::move(frame));
    io_step([&] { broker_.connections.received(id, std::move(frame)); });
    return takes_frames(id);
  }

  bool takes_frames(ConnectionId id) {
    const std::lock_guard lock(mutex_);
    return broker_.connections.takes_frames(id);
  }

  bool hold_frame(ConnectionId id, protocol::Bytes frame) {
    constexpr std::size_t most_held = 64;
    held_.hold_request(id, [this, id, frame = std::move(frame)]() mutable {
      io_step([&] { broker_.connections.received(id, std::move(frame)); });
      const auto session = sessions_.find(id);
      if (held_.requests_held(id) == most_held - 1 && session != sessions_.end() &&
          takes_frames(id))
        session->second->resume();
    });
    return held_.requests_held(id) < most_held && takes_frames(id);
  }

  void on_end(ConnectionId id, const std::string& fault) override {
    sessions_.erase(id);
    own_addresses_.disconnected(id, now());
    const auto end = [this, id, fault] {
      io_step([&] {
        fault.empty() ? broker_.connections.closed(id) : broker_.connections.reject(id, fault);
      });
    };
    holds_ ? held_.hold_request(id, end) : end();
    held_.ended(id);
  }

  void take_turn() {
    if (driver_ == nullptr) return static_cast<void>(io_.run_one());
    own_driver_->take_turn(*this);
    while (!last_requests_wanted_.empty()) {
      auto wanted = std::exchange(last_requests_wanted_, {});
      io_.poll();
      while (const HeldTraffic::Message message = held_.take_next_of_ended()) message();
      for (std::promise<void>& promise : wanted) promise.set_value();
    }
    const auto spent = std::chrono::duration_cast<Millis>(SteadyClock::now() - turned_at_);
    if (spent < Millis{10}) return;
    turned_at_ += spent;
    io_step([&] { broker_.waits.spend_real_time(spent); });
  }

  bool serve(Micros patience) override {
    if ((patience == Micros{} ? io_.poll() : io_.run_one_for(patience)) == 0) return false;
    served_at_ = SteadyClock::now();
    return true;
  }

  Outlook outlook() override {
    const Pollers::Summary polling = pollers_.summary();
    const std::lock_guard lock(mutex_);
    Outlook outlook{
        .is_waited_for = polling.all_rest && (polling.any_waits || !broker_.waits.empty()),
        .stranger_age = held_.stranger_age(),
        // For longer than this, it is the client that has stopped reading or writing.
        .is_in_transit = SteadyClock::now() - served_at_ < Millis{100} &&
                         std::ranges::any_of(sessions_, [](const auto& session) {
                           return session.second->is_in_transit();
                         })};
    for (const auto due : {broker_.next_wakeup(), held_.next_due(), polling.next_deadline}) {
      if (due) outlook.next_event = std::min(*due, outlook.next_event.value_or(Micros::max()));
    }
    return outlook;
  }

  bool catch_up() override {
    if (const std::lock_guard lock(mutex_); broker_.next_wakeup().value_or(Micros::max()) > now())
      return false;
    io_step([] {});
    return true;
  }

  void set_holding(bool holds) override {
    if (std::exchange(holds_, holds) == holds) return;
    while (const HeldTraffic::Message message = held_.take_next(Micros::max())) message();
  }

  bool release_one() override {
    {
      const std::lock_guard lock(mutex_);
      held_.reorder(broker_.message_order);
    }
    const std::int64_t news = pollers_.news();
    bool has_released = false;
    // A request alone wakes nobody, unless it ends a call that a rule or a condition kept waiting.
    for (bool is_reply = false; !is_reply && pollers_.news() == news; has_released = true) {
      is_reply = held_.holds_replies();
      const HeldTraffic::Message message = held_.take_next(now());
      if (!message) break;
      message();
    }
    return has_released;
  }

  bool rouse_pollers(Micros next) override {
    const std::lock_guard lock(mutex_);
    return pollers_.rouse(now(), next, broker_.journal.last_sequence());
  }

  const SteadyClock::time_point started_ = SteadyClock::now();
  std::mutex mutex_;
  Pollers pollers_;
  Broker broker_;
  Micros wakeup_ = Micros::max();
  const std::size_t max_frame_bytes_ =
      static_cast<std::size_t>(broker_.config.number("socket.request.max.bytes"));
  std::optional<TlsContext> tls_;

  const bool is_virtual_ = broker_.options.clock == ClockMode::virtual_time;
  std::unique_ptr<ClockDriver> own_driver_;
  std::atomic<ClockDriver*> driver_ = nullptr;
  std::vector<std::pair<int, int>> servers_;
  HeldTraffic held_{broker_.options.seed};
  bool holds_ = false;
  std::vector<std::promise<void>> last_requests_wanted_;
  SteadyClock::time_point served_at_;
  SteadyClock::time_point turned_at_;

  asio::io_context io_{1};
  asio::steady_timer timer_{io_};
  NodePorts ports_{*this, io_, broker_.nodes, broker_.options};
  OwnAddresses own_addresses_;
  std::unordered_map<ConnectionId, std::shared_ptr<Session>> sessions_;
  ConnectionId connections_opened_ = 0;
  // Last, so that it stops before anything else is destroyed.
  std::optional<IoThread> thread_;
};

Runtime::Runtime(ClusterOptions options) {
  try {
    shell_ = std::make_unique<Shell>(std::move(options));
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot start a cluster: " + explain(error.code().value()));
  }
}

Runtime::~Runtime() {
  if (registry) registry->leave_cluster();
}

const ClusterOptions& Runtime::options() const { return shell_->options(); }

const std::vector<ListenerPlan>& Runtime::listeners() const { return shell_->listeners(); }

const Certificates& Runtime::certificates() const { return shell_->certificates(); }

void Runtime::input(const std::function<void(Broker&)>& use) { shell_->input(use); }

void Runtime::listen_for(const std::string& client) { shell_->listen_for(client); }

void Runtime::drive(const MakeDriver& make) { shell_->drive(make); }

ClockDriver* Runtime::driver() const { return shell_->driver(); }

Pollers& Runtime::pollers() { return shell_->pollers(); }

void Runtime::add_server(int port, int thread) { shell_->add_server(port, thread); }

void Runtime::release_last_requests() { shell_->release_last_requests(); }

bool Runtime::has_heard_strangers() const { return shell_->held().has_heard_strangers(); }

bool Runtime::has_heard_members() const { return shell_->held().has_heard_members(); }

std::optional<std::chrono::milliseconds> Runtime::limit_for(
    std::optional<std::chrono::milliseconds> timeout) const {
  const Millis limit = timeout.value_or(options().timeout);
  if (*options().debug || limit > TimeLimit::longest) return std::nullopt;
  return limit;
}

void Runtime::wait(const Condition& condition, std::optional<std::chrono::milliseconds> timeout,
                   WaitDone done, std::optional<std::weak_ptr<const void>> caller) {
  run([&](Broker& broker) {
    broker.waits.add(
        condition, limit_for(timeout),
        [&polling = pollers(), done = std::move(done)](std::optional<Failure> failure) {
          done(std::move(failure));
          polling.add_news();
        },
        std::move(caller));
  });
}

void Runtime::report_work(EventKind kind, const std::string& group, const TopicPartition& partition,
                          Record record, const std::string& client, std::function<void()> done) {
  run([&](Broker& broker) {
    if (group.empty()) refuse("the group is empty");
    if (record.offset < 0) refuse("the record is {}, but offsets start at 0", record.offset);
    broker.topics.require(partition);
    note_work(broker, kind, group, partition, record, client,
              Pause(nullptr, [&polling = pollers(), done = std::move(done)](const void*) {
                done();
                polling.add_news();
              }));
  });
}

}  // namespace mini_broker
