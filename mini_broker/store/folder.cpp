#include "mini_broker/store/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mini_broker::store {
namespace {

namespace fs = std::filesystem;

constexpr const char* log_name = "mini-broker.db-wal";
constexpr const char* progress_name = "mini-broker.progress";
constexpr int application_id = 0x6D62726B;  // "mbrk"

// What each format adds to the one before. docs/data-dir.md says what the columns mean. A change to
// the tables or their meaning takes a new entry.
constexpr const char* formats[] = {R"(
CREATE TABLE cluster (one INTEGER PRIMARY KEY, brokers, seed, restarts, topic_ids, producer_ids,
  checksum);
CREATE TABLE settings (topic, node, name, value, checksum,
  PRIMARY KEY (topic, node, name)) WITHOUT ROWID;
CREATE TABLE topics (name PRIMARY KEY, id, partitions, checksum) WITHOUT ROWID;
CREATE TABLE partitions (topic, number, replicas, leader, leader_epoch, log_start, log_end, epochs,
  checksum, PRIMARY KEY (topic, number)) WITHOUT ROWID;
CREATE TABLE batches (id INTEGER PRIMARY KEY, topic, number, appended_at_ms, cleaned_at_ms, bytes,
  checksum);
CREATE TABLE trimmed_writes (topic, number, first_offset, last_offset, producer_id, producer_epoch,
  first_sequence, last_sequence, timestamp, checksum,
  PRIMARY KEY (topic, number, first_offset)) WITHOUT ROWID;
CREATE TABLE consumer_groups (id PRIMARY KEY, type, protocol_type, generation, empty_since_ms,
  checksum) WITHOUT ROWID;
CREATE TABLE offsets (group_id, topic, number, place, position, leader_epoch, metadata,
  committed_at_ms, producer_id, overtaken, transactional_id, checksum,
  PRIMARY KEY (group_id, topic, number, place)) WITHOUT ROWID;
CREATE TABLE transactions (id PRIMARY KEY, state, producer_id, producer_epoch, last_id, last_epoch,
  marker_id, marker_epoch, coordinator_epoch, client, timeout_ms, started_at_ms, checksum)
  WITHOUT ROWID;
CREATE TABLE transaction_parts (id, name, number, checksum,
  PRIMARY KEY (id, name, number)) WITHOUT ROWID;
CREATE TABLE registry_changes (id INTEGER PRIMARY KEY, change, checksum);
)",
                                   R"(
CREATE TABLE progress (one INTEGER PRIMARY KEY, writes, checksum);
CREATE TABLE trimmed_transactions (topic, number, first_offset, producer_id, checksum,
  PRIMARY KEY (topic, number, first_offset)) WITHOUT ROWID;
)",
                                   R"(
CREATE TABLE group_settings (group_id, name, value, checksum,
  PRIMARY KEY (group_id, name)) WITHOUT ROWID;
CREATE TABLE nodes (id INTEGER PRIMARY KEY, removed, checksum);
CREATE TABLE share_records (group_id, topic, number, first_offset, last_offset, deliveries, finished,
  checksum, PRIMARY KEY (group_id, topic, number, first_offset)) WITHOUT ROWID;
CREATE TABLE scram_credentials (name, mechanism, iterations, salt, stored_key, server_key, checksum,
  PRIMARY KEY (name, mechanism)) WITHOUT ROWID;
CREATE TABLE acls (resource_type, pattern_type, name, principal, host, operation, permission,
  checksum, PRIMARY KEY (resource_type, pattern_type, name, principal, host, operation, permission))
  WITHOUT ROWID;
CREATE TABLE quotas (user, client_id, ip, name, value, checksum,
  PRIMARY KEY (user, client_id, ip, name)) WITHOUT ROWID;
)"};
constexpr int current_format = std::ssize(formats);

std::string upgrade_from(int format) {
  return fmt::format("{} PRAGMA user_version = {};",
                     fmt::join(std::span(formats).subspan(format), ""), current_format);
}

int open_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, "cannot make the folder");
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot open it");
  return descriptor;
}

// The file gets its name only once it is whole, so an empty one is always a damaged one.
void create_file(const std::string& file) {
  const std::string draft = file + ".new";
  fs::remove(draft);
  Database(draft).execute(
      fmt::format("PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; BEGIN;"
                  "PRAGMA application_id = {}; {} COMMIT",
                  application_id, upgrade_from(0)));
  fs::rename(draft, file);
}

// The system drops the lock with the process, however that ends.
std::string claim_file(const fs::path& folder, const Descriptor& lock) {
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) throw std::runtime_error("another process is using this folder");
    throw std::system_error(errno, std::generic_category(), "cannot lock the folder");
  }
  // SQLite would read a relative path that starts with "file:" as a URI.
  const std::string file = fs::absolute(folder / database_name).string();
  // It would also delete a write-ahead log that lies beside an empty file.
  if (!fs::exists(file)) {
    const fs::path log = folder / log_name;
    if (fs::exists(log) && !fs::is_empty(log))
      throw Damage("it is missing, but its write-ahead log is there");
    create_file(file);
  }
  if (fs::file_size(file) == 0) throw Damage("it is empty");
  return file;
}

// 0 if there is no such file. A folder that was only moved still has its files.
ino_t inode_in(const Descriptor& folder, const char* name) {
  struct stat status {};
  return ::fstatat(folder.get(), name, &status, 0) == 0 ? status.st_ino : 0;
}

}  // namespace

Folder::Folder(const fs::path& path)
    : lock_(open_folder(path)),
      progress_(path / progress_name, path / log_name),
      database_(claim_file(path, lock_)),
      files_{{database_name, inode_in(lock_, database_name)}} {
  if (database_.ask("PRAGMA application_id") != std::to_string(application_id))
    throw std::runtime_error(fmt::format("{} was not written by mini-broker", database_name));
  const int format = std::stoi(database_.ask("PRAGMA user_version"));
  if (format > current_format) {
    throw std::runtime_error(
        fmt::format("it has format {}, and this version reads up to format {}; use a newer "
                    "mini-broker or another folder",
                    format, current_format));
  }
  if (format < 1) throw Damage("it names no format");
  const std::string verdict = database_.ask("PRAGMA quick_check(1)");
  if (verdict != "ok") throw Damage(verdict.substr(verdict.rfind('\n') + 1));
  if (format < current_format) {
    // Left open, so that a folder that is refused later on stays as it was.
    database_.execute("BEGIN;" + upgrade_from(format));
    format_to_upgrade_ = format;
    return;
  }
  database_.each_row("progress", "one", [this](const Row& row) { writes_ = row.number(1); });
  const auto acknowledged = progress_.read();
  if (!acknowledged) {
    loss_ = fmt::format("{} is missing or damaged, so lost writes would not show", progress_name);
  } else if (*acknowledged > writes_) {
    loss_ = fmt::format(
        "the last {} of {} acknowledged writes are missing, since {} was damaged or removed, or "
        "the power was cut",
        *acknowledged - writes_, *acknowledged, log_name);
  }
}

void Folder::write(const std::function<void()>& changes) {
  const bool is_first = !progress_.is_written();
  if (is_first) {
    if (format_to_upgrade_) database_.execute("ROLLBACK");
    progress_.write(writes_);
    database_.begin_writing();
  }
  database_.transaction([&] {
    if (const auto format = std::exchange(format_to_upgrade_, std::nullopt))
      database_.execute(upgrade_from(*format));
    changes();
    database_.put("progress", {1, writes_ + 1});
  });
  progress_.write(++writes_);
  if (is_first) files_.emplace_back(log_name, inode_in(lock_, log_name));
}

std::optional<std::string> Folder::removed_file() const {
  for (const auto& [name, inode] : files_) {
    if (inode_in(lock_, name) != inode) return name;
  }
  return std::nullopt;
}

}  // namespace mini_broker::store
