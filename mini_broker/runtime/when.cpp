#include <mini_broker/cluster.hpp>

#include "mini_broker/model/term_builder.hpp"

namespace mini_broker {

When::When(Cluster& cluster, Point point, SourceLine where)
    : cluster_(&cluster), point_(std::move(point)), where_(where) {}

// Generated from mini_broker/model/vocabulary.toml by ./dev generate. Do not edit.
// clang-format off
When When::after(Rule rule) const {
  return {*cluster_, narrowed(point_, "after", rule), where_};
}

When When::skip(int count) const {
  return {*cluster_, narrowed(point_, "skip", count), where_};
}

When When::times(int count) const {
  return {*cluster_, narrowed(point_, "times", count), where_};
}

When When::always() const {
  return {*cluster_, narrowed(point_, "always", true), where_};
}

When When::optional() const {
  return {*cluster_, narrowed(point_, "optional", true), where_};
}

When When::deliver_through(Record record) const {
  return {*cluster_, narrowed(point_, "deliver_through", record), where_};
}

When When::no_ceiling() const {
  return {*cluster_, narrowed(point_, "no_ceiling", true), where_};
}

When When::fail_earlier_commits(std::string error) const {
  return {*cluster_, narrowed(point_, "fail_earlier_commits", std::move(error)), where_};
}

// clang-format on
// End of generated code.

Rule When::declare(std::vector<Action> actions) const {
  return cluster_->add_rule({point_, std::move(actions), where_});
}

}  // namespace mini_broker
