#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mini_broker/core/tasks.hpp"
#include "mini_broker/core/timers.hpp"

namespace mini_broker {

class Broker;
struct Member;

enum class InstanceChange { start, stop, crash, freeze, thaw };

// What a service's instances can be made to do.
struct ServiceTraits {
  // Which clients belong to an instance, beside the one that has its name.
  enum class Clients {
    none,
    common_address,  // All without an address of their own belong to the first.
    any,             // The first stands for whichever client an action names.
  };

  std::vector<std::string> instances;
  // Further instances can start, under this name with "-N" added. Empty if none can.
  std::string grows_as{};
  Clients other_clients = Clients::none;
  bool only_crashes = false;
  bool restarts_on_exit = false;
  // Its code runs in the test's process, and so may be in one of the test's waits.
  bool shares_waits = false;

  // Empty if the client belongs to none of `instances`.
  [[nodiscard]] std::string instance_of(const std::string& client, bool has_own_address) const;
};

// The instances of the services under test, as actions see them. This decides what becomes of each
// and when. Processes and threads belong to whoever adds the service.
class Instances {
 public:
  // It is called under the broker's lock, so it must only hand the work on. `finish` follows.
  using CarryOut = std::function<void(InstanceChange, const std::string& instance, int ticket)>;

  // What the end of an instance means.
  enum class Ending { harmless, for_good, at_every_start };

  explicit Instances(Broker& broker) : broker_(broker) {}

  // Returns the service's number. Throws UsageError if a name is taken.
  int add(ServiceTraits traits, CarryOut carry_out);
  void remove(int service);
  // Every service that was ever added.
  [[nodiscard]] std::vector<ServiceTraits> services() const;
  // Also if the service has been removed.
  [[nodiscard]] bool has_client(const std::string& client) const;
  [[nodiscard]] bool is_supervised(int service) const {
    return all_restart_on_exit_ || services_[service].traits.restarts_on_exit;
  }

  // `later` is kept until the change is complete. Throws UsageError.
  void request(InstanceChange change, const std::string& client, int rule, Pause later);
  void finish(int ticket);
  // The old process or thread is gone: ends its sessions, and hears its clients again.
  void forget(const std::string& name);
  // The instance has ended, whether or not it was asked to.
  Ending note_ending(const std::string& name);
  // From now on every service has a supervisor.
  void restart_all_on_exit() { all_restart_on_exit_ = true; }
  // A client takes over another's transactional or static member id.
  void note_takeover(const std::string& from, const std::string& by);

  [[nodiscard]] bool is_changing() const { return changes_ > 0; }
  [[nodiscard]] bool awaits_restart() const;
  // A thread takes long to stop, perhaps because it is in a wait that the change has postponed.
  [[nodiscard]] bool needs_waits_to_end() const;
  [[nodiscard]] int exits() const { return exits_; }

 private:
  struct Service {
    ServiceTraits traits;
    CarryOut carry_out;  // Null once it is removed.
  };

  struct Instance {
    int service = 0;
    bool is_running = true;
    bool is_stopping = false;
    // The rule that added it to its service, or 0.
    int added_by = 0;
    // It has to be back in a group before a start is complete.
    bool joins_group = false;
    bool is_newcomer = false;
    std::set<std::string> crashed{};
    std::set<std::string> silenced{};
    int futile_starts = 0;
    std::int64_t progress_at_exit = -1;
    Timer restart{};
  };

  struct Change {
    InstanceChange kind;
    std::string instance;
    Micros began;
    Pause later;
  };

  [[nodiscard]] std::string instance_of(const std::string& client) const;
  [[nodiscard]] std::set<std::string> clients_of(const std::string& instance) const;
  [[nodiscard]] bool is_in_stable_group(const std::string& instance) const;
  [[nodiscard]] std::int64_t progress() const;
  std::string add_newcomer(const std::string& name, int rule);
  [[nodiscard]] Pause as_change(Pause later);
  void begin(InstanceChange change, const std::string& name, Pause later);
  void await_return(const std::string& name, Pause later);
  void end_sessions(const std::function<bool(const Member&)>& is_gone);
  void restore(std::set<std::string>& clients);
  void give_up_on(Instance& newcomer, const std::string& reason);

  Broker& broker_;
  std::vector<Service> services_;
  std::map<std::string, Instance> instances_;
  std::map<int, Change> under_way_;
  int last_ticket_ = 0;
  int changes_ = 0;
  int exits_ = 0;
  bool all_restart_on_exit_ = false;
};

}  // namespace mini_broker
