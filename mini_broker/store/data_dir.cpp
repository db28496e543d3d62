#include "mini_broker/store/data_dir.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "mini_broker/core/broker.hpp"
#include "mini_broker/core/topology/replication.hpp"
#include "mini_broker/store/access_tables.hpp"
#include "mini_broker/store/cluster_tables.hpp"
#include "mini_broker/store/folder.hpp"
#include "mini_broker/store/group_tables.hpp"
#include "mini_broker/store/topic_tables.hpp"
#include "mini_broker/store/transaction_tables.hpp"

namespace mini_broker::store {
namespace {

std::string problem_with(const std::string& path, const std::string& reason) {
  return printable(fmt::format("data folder {}: {}", path, reason));
}

// Gives whatever `read` throws the words that a user needs.
template <class Read>
auto reading(const std::string& path, const Read& read) {
  const auto damaged = [&](const std::exception& error) {
    return std::runtime_error(problem_with(
        path, fmt::format("{} is damaged ({}); it is left as it is, so restore a copy or use "
                          "another folder",
                          database_name, error.what())));
  };
  try {
    return read();
  } catch (const Damage& error) {
    throw damaged(error);
  } catch (const UsageError& refers_to_nothing) {
    throw damaged(refers_to_nothing);
  } catch (const std::out_of_range& refers_to_nothing) {
    throw damaged(refers_to_nothing);
  } catch (const std::exception& error) {
    throw std::runtime_error(problem_with(path, error.what()));
  }
}

// What the inputs since the last save have touched.
struct Changes {
  bool broker_settings = false;
  bool nodes = false;
  std::set<std::string> users;
  std::set<Acl> acls;
  std::set<QuotaEntity> quotas;
  std::set<std::string> topics;
  std::set<TopicPartition> partitions;
  std::map<TopicPartition, std::int64_t> batches_from;
  std::set<std::string> groups;
  std::set<std::string> group_settings;
  std::set<std::pair<std::string, TopicPartition>> offsets;
  std::set<std::string> transactions;

  bool operator==(const Changes&) const = default;
};

class SqliteDataDir final : public DataDir {
 public:
  SqliteDataDir(std::string path, Halt halt)
      : path_(std::move(path)), halt_(std::move(halt)), folder_(path_) {
    database_.each_row("cluster", "one", [&](const Row& row) {
      identity_ = ClusterIdentity{row.as(1), row.as<std::uint64_t>(2)};
      saved_ids_ = Ids::Counts{row.as<std::uint32_t>(3), row.as<std::uint32_t>(4), row.number(5)};
    });
    nodes_ = read_nodes(database_);
    database_.each_row("registry_changes", "id", [&](const Row& row) {
      last_registry_change_ = row.number(0);
      registry_changes_.push_back(row.text(1));
    });
  }

  [[nodiscard]] std::optional<ClusterIdentity> identity() const override { return identity_; }
  [[nodiscard]] std::optional<std::string> loss() const override { return folder_.loss(); }
  [[nodiscard]] std::map<int, bool> stored_nodes() const override { return nodes_; }
  void end_set_up() override { setting_up_ = false; }
  Expired take_expired() override { return std::exchange(expired_, {}); }

  std::vector<std::string> take_registry_changes() override { return std::move(registry_changes_); }

  void add_registry_change(const std::string& change) override {
    write([&] { database_.put("registry_changes", {++last_registry_change_, change}); });
  }

  void restore(Broker& broker) override {
    if (saved_ids_) {
      broker.ids.restore({saved_ids_->restarts + 1, saved_ids_->topics, saved_ids_->producers});
    }
    reading(path_, [&] {
      restore_users(database_, broker.users);
      topics_.restore(broker);
      restore_access(database_, broker);
      restore_groups(database_, broker);
      changes_ = {};
      // As in Kafka, a leader that comes back has a new epoch.
      broker.topics.each_partition([&](Partition& partition) {
        const bool stays = partition.replica_on(partition.leader) != nullptr;
        elect(broker, partition, stays ? partition.leader : partition.replicas.front().node);
      });
      restore_transactions(database_, broker);
    });
  }

  void save(Broker& broker) override {
    if (setting_up_ && !broker.connections.ever_opened()) return;
    if (changes_ == Changes{} && saved_ids_ == broker.ids.counts()) return;
    write([&] {
      save_cluster(broker);
      save_changes(broker, std::exchange(changes_, {}));
    });
  }

  void broker_settings_changed() override { changes_.broker_settings = true; }
  void nodes_changed() override { changes_.nodes = true; }
  void user_changed(const std::string& name) override { changes_.users.insert(name); }
  void acl_changed(const Acl& acl) override { changes_.acls.insert(acl); }
  void quota_changed(const QuotaEntity& entity) override { changes_.quotas.insert(entity); }
  void topic_changed(const std::string& name) override { changes_.topics.insert(name); }
  void partition_changed(const TopicPartition& partition) override {
    changes_.partitions.insert(partition);
  }
  void batches_changed(const TopicPartition& partition, std::int64_t from) override {
    std::int64_t& earliest = changes_.batches_from.try_emplace(partition, from).first->second;
    earliest = std::min(earliest, from);
  }
  void group_changed(const std::string& id) override { changes_.groups.insert(id); }
  void group_settings_changed(const std::string& id) override {
    changes_.group_settings.insert(id);
  }
  void offset_changed(const std::string& group, const TopicPartition& partition) override {
    // A commit may be what makes the group exist.
    changes_.groups.insert(group);
    changes_.offsets.emplace(group, partition);
  }
  void transaction_changed(const std::string& id) override { changes_.transactions.insert(id); }

  void records_expired(const TopicPartition& partition, std::int64_t first,
                       std::int64_t last) override {
    expired_.records.try_emplace(partition, first, last).first->second.second = last;
  }
  void offsets_expired(const std::string& group, std::size_t count) override {
    expired_.offsets[group] += count;
  }

 private:
  void write(const std::function<void()>& changes) {
    const std::scoped_lock lock(writing_);
    try {
      folder_.write(changes);
    } catch (const std::exception& error) {
      halt_if_removed();
      halt_(problem_with(path_, fmt::format("cannot write: {}. Stopping; everything that was "
                                            "acknowledged is stored",
                                            error.what())));
    }
    halt_if_removed();
  }

  void halt_if_removed() const {
    if (const auto file = folder_.removed_file()) {
      halt_(problem_with(path_, fmt::format("{} was deleted or replaced while in use. Stopping, "
                                            "since nothing more can be stored",
                                            *file)));
    }
  }

  void save_cluster(const Broker& broker) {
    const Ids::Counts& ids = broker.ids.counts();
    if (std::exchange(saved_ids_, ids) == ids) return;
    database_.put("cluster",
                  {1, broker.options.brokers, static_cast<std::int64_t>(broker.options.seed),
                   ids.restarts, ids.topics, ids.producers});
  }

  void save_changes(Broker& broker, const Changes& changes) {
    if (changes.broker_settings) topics_.save_broker_settings(broker);
    if (changes.nodes) save_nodes(database_, broker.nodes);
    for (const std::string& name : changes.users) save_user(database_, broker.users, name);
    for (const Acl& acl : changes.acls) save_acl(database_, broker, acl);
    for (const QuotaEntity& entity : changes.quotas) save_quota(database_, broker, entity);
    for (const std::string& name : changes.topics) topics_.save_topic(broker, name);
    for (const TopicPartition& id : changes.partitions) {
      if (const Partition* partition = broker.topics.find(id)) topics_.save_partition(*partition);
    }
    for (const auto& [id, from] : changes.batches_from) {
      if (const Partition* partition = broker.topics.find(id))
        topics_.save_batches(*partition, from);
    }
    for (const std::string& id : changes.groups) save_group(database_, broker, id);
    for (const std::string& id : changes.group_settings) save_group_settings(database_, broker, id);
    for (const auto& [id, partition] : changes.offsets)
      save_offset(database_, broker, id, partition);
    for (const std::string& id : changes.transactions)
      save_transaction(database_, broker.transactions.all().at(id));
  }

  const std::string path_;
  const Halt halt_;
  Folder folder_;
  Database& database_ = folder_.database();
  TopicTables topics_{database_};
  std::optional<ClusterIdentity> identity_;
  std::map<int, bool> nodes_;
  std::optional<Ids::Counts> saved_ids_;
  Changes changes_;
  Expired expired_;
  bool setting_up_ = true;

  // The registry writes from a thread of its own.
  std::mutex writing_;
  std::vector<std::string> registry_changes_;
  std::int64_t last_registry_change_ = 0;
};

}  // namespace

std::shared_ptr<DataDir> open_data_dir(const std::string& path, Halt halt) {
  return reading(path, [&] { return std::make_shared<SqliteDataDir>(path, std::move(halt)); });
}

}  // namespace mini_broker::store
