#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/faults/actions/action_functions.hpp"

namespace mini_broker {

void change_instance(Broker& broker, const ActionArguments& given, InstanceChange change) {
  const Firing* firing = given.firing;
  broker.instances.request(change, given.text("client"), firing == nullptr ? 0 : firing->rule,
                           firing == nullptr ? nullptr : firing->later_actions());
}

void do_start_instance(Broker& broker, const ActionArguments& given) {
  change_instance(broker, given, InstanceChange::start);
}

void do_stop_instance(Broker& broker, const ActionArguments& given) {
  change_instance(broker, given, InstanceChange::stop);
}

void do_freeze_instance(Broker& broker, const ActionArguments& given) {
  change_instance(broker, given, InstanceChange::freeze);
}

void do_thaw_instance(Broker& broker, const ActionArguments& given) {
  change_instance(broker, given, InstanceChange::thaw);
}

void do_restart_on_exit(Broker& broker, const ActionArguments& /*given*/) {
  broker.instances.restart_all_on_exit();
}

}  // namespace mini_broker
