#include <mini_broker/cluster.hpp>

namespace mini_broker {

When::When(Cluster& cluster, Point point, SourceLine where)
    : cluster_(&cluster), point_(std::move(point)), where_(where) {}

When When::with(const char* field, Value value) const {
  When changed = *this;
  changed.point_.fields.insert_or_assign(field, std::move(value));
  return changed;
}

When When::times(int count) const { return with("times", count); }
When When::always() const { return with("always", true); }
When When::skip(int count) const { return with("skip", count); }
When When::after(Rule rule) const { return with("after", rule.id); }
When When::optional() const { return with("optional", true); }
When When::deliver_through(Record record) const { return with("deliver_through", record.offset); }
When When::no_ceiling() const { return with("no_ceiling", true); }
When When::fail_earlier_commits(std::string error) const {
  return with("fail_earlier_commits", std::move(error));
}

Rule When::declare(std::vector<Action> actions) const {
  return cluster_->add_rule({point_, std::move(actions), where_});
}

}  // namespace mini_broker
