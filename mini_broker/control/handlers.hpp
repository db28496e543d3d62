#pragma once

#include "mini_broker/control/call.hpp"

namespace mini_broker::control {

// routes_clients.cpp
void get_bootstrap(const Call& call);
void post_bootstrap(const Call& call);
void get_client_config(const Call& call);
void post_processing(const Call& call);
void post_processed(const Call& call);
void post_abandoned(const Call& call);

// routes_data.cpp
void post_topic(const Call& call);
void get_records(const Call& call);
void get_batches(const Call& call);
void get_committed_offset(const Call& call);

// routes_rules.cpp
void post_rule(const Call& call);
void delete_rule(const Call& call);
void post_action(const Call& call);
void get_unfired_rules(const Call& call);
void get_failures(const Call& call);
void delete_failures(const Call& call);
void post_failure(const Call& call);

// routes_waits.cpp
void post_wait(const Call& call);
void post_check(const Call& call);
void get_blockers(const Call& call);

// routes_scopes.cpp
void post_guard(const Call& call);
void delete_guard(const Call& call);
void post_client_shutdown(const Call& call);
void delete_client_shutdown(const Call& call);

// routes_contracts.cpp
void post_contract(const Call& call);
void get_contract(const Call& call);
void delete_contract(const Call& call);

// routes_page.cpp
void get_live_page(const Call& call);
void get_or_post_page(const Call& call);
void get_page_data(const Call& call);

// routes_browse.cpp
void get_page_records(const Call& call);

// routes_trace.cpp
void get_trace(const Call& call);
void post_trace(const Call& call);
void post_span(const Call& call);

// routes_history.cpp
void get_history(const Call& call);
void get_timeline(const Call& call);
void get_report(const Call& call);
void get_unprocessed(const Call& call);
void get_deliveries(const Call& call);
void get_snapshot(const Call& call);
void post_diff(const Call& call);

}  // namespace mini_broker::control
