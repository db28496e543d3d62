#include "mini_broker/cli/disagreements.hpp"

#include <map>
#include <set>
#include <tuple>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/runtime/net/runtime.hpp"

namespace mini_broker::cli {
namespace {

using Lines = std::vector<std::string>;

void compare_broker_settings(const Broker& broker, Lines& lines) {
  for (const auto& [name, given] : broker.config.given()) {
    const Setting* setting = setting_named(broker_settings(), name);
    if (setting != nullptr && plain_value(*setting, broker.config.text(name)) != given) {
      lines.push_back(fmt::format("{} is {}, not {}, since a client altered it in the data folder",
                                  name, broker.config.text(name), given));
    }
  }
}

void compare_topic(Broker& broker, const ScenarioTopic& wanted, bool any_size, Lines& lines) {
  const TopicState* topic = broker.topics.find(wanted.name);
  if (topic == nullptr) return;
  const auto compare = [&](std::string_view what, const auto& kept, const auto& given) {
    if (kept == given) return;
    lines.push_back(fmt::format("topic {} stays as the data folder has it: {} is {}, not {}",
                                wanted.name, what, kept, given));
  };
  const TopicOptions& options = wanted.options;
  if (!any_size)
    compare("the number of partitions", std::ssize(topic->partitions), options.partitions);
  if (options.replicas != 0) {
    compare("the number of replicas", std::ssize(topic->partitions.front()->replicas),
            options.replicas);
  }
  refuse_if(check_topic_settings(options.config));
  for (const auto& [name, given] : options.config) {
    const Setting& setting = *setting_named(topic_settings(), name);
    compare(name, broker.config.topic_value(topic->settings, setting), plain_value(setting, given));
  }
}

using Seeds = std::vector<const Message*>;

// Seeds come first in a partition, so the rest of a large topic is not read.
std::size_t count_missing(const Cluster& cluster, const std::string& topic, int partitions,
                          const Seeds& seeds) {
  const auto in_order = [](const Message* one, const Message* other) {
    return std::tie(one->key, one->value) < std::tie(other->key, other->value);
  };
  std::multiset<const Message*, decltype(in_order)> missing(seeds.begin(), seeds.end(), in_order);
  for (int partition = 0; partition < partitions && !missing.empty(); ++partition) {
    for (const Message& kept : cluster.records({topic, partition}, {.limit = seeds.size()})) {
      const auto found = missing.find(&kept);
      if (found != missing.end()) missing.erase(found);
    }
  }
  return missing.size();
}

void compare_seeds(const ClusterPlan& plan, const Cluster& cluster, Lines& lines) {
  std::map<std::string, Seeds> seeds;
  const auto add = [&](const std::string& topic, const std::vector<Message>& records) {
    for (const Message& record : records) seeds[topic].push_back(&record);
  };
  for (const ScenarioTopic& topic : plan.scenario_topics.topics) add(topic.name, topic.records);
  for (const auto& [topic, seeded] : plan.seeds.topics()) add(topic, seeded.records);
  if (seeds.empty()) return;
  for (const auto& [topic, partitions] : cluster.snapshot().topics) {
    const Seeds& records = seeds[topic];
    const std::size_t missing =
        count_missing(cluster, topic, static_cast<int>(partitions.size()), records);
    if (missing == 0) continue;
    lines.push_back(fmt::format(
        "topic {} in the data folder lacks {} of its {} seed records; only a new topic is seeded, "
        "so delete the topic to get them",
        topic, missing, records.size()));
  }
}

}  // namespace

Lines disagreements(const ClusterPlan& plan, const Cluster& cluster) {
  Lines lines;
  Runtime::of(cluster).run([&](Broker& broker) {
    compare_broker_settings(broker, lines);
    for (const ScenarioTopic& topic : plan.topics)
      compare_topic(broker, topic, plan.topics_of_any_size.contains(topic.name), lines);
    for (const ScenarioTopic& topic : plan.scenario_topics.topics)
      compare_topic(broker, topic, /*any_size=*/false, lines);
  });
  compare_seeds(plan, cluster, lines);
  return lines;
}

}  // namespace mini_broker::cli
