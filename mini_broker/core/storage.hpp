#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include <mini_broker/values.hpp>

namespace mini_broker {

class Broker;
struct Acl;
struct QuotaEntity;

// Keeps a cluster's lasting state between processes. The core only says what has changed, and may
// say so before the change is whole: `save` reads the state itself. The broker is locked in each.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  // Whether each node from 1 on still exists. Empty if none was ever added or removed.
  [[nodiscard]] virtual std::map<int, bool> stored_nodes() const = 0;
  // The cluster's first input.
  virtual void restore(Broker& broker) = 0;
  // At the end of each input, before anyone hears of its results.
  virtual void save(Broker& broker) = 0;

  virtual void broker_settings_changed() = 0;
  virtual void nodes_changed() = 0;
  virtual void user_changed(const std::string& name) = 0;
  // It was added or removed.
  virtual void acl_changed(const Acl& acl) = 0;
  virtual void quota_changed(const QuotaEntity& entity) = 0;
  // It was created, configured, grown or deleted.
  virtual void topic_changed(const std::string& name) = 0;
  // Its leader, replicas or epochs, or where its log starts or was cut.
  virtual void partition_changed(const TopicPartition& partition) = 0;
  // The log has lost batches at its head, or has other ones from this offset on.
  virtual void batches_changed(const TopicPartition& partition, std::int64_t from) = 0;
  virtual void group_changed(const std::string& id) = 0;
  virtual void group_settings_changed(const std::string& id) = 0;
  // The committed offset, or those that wait for a transaction.
  virtual void offset_changed(const std::string& group, const TopicPartition& partition) = 0;
  virtual void transaction_changed(const std::string& id) = 0;

  // Retention has deleted these, which the user is to hear of.
  virtual void records_expired(const TopicPartition& partition, std::int64_t first,
                               std::int64_t last) = 0;
  virtual void offsets_expired(const std::string& group, std::size_t count) = 0;
};

}  // namespace mini_broker
