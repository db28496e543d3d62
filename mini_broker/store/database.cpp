#include "mini_broker/store/database.hpp"

#include <isa-l/crc.h>
#include <sqlite3.h>

#include <array>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "protocol/big_endian.hpp"

namespace mini_broker::store {
namespace {

constexpr std::int64_t most_log_bytes = std::int64_t{1} << 30;

// CRC-32C over each value: a number as 8 bytes, big-endian; bytes after their count; null as -1.
class Checksum {
 public:
  void add(std::int64_t number) {
    std::array<char, sizeof number> bytes{};
    protocol::store_big_endian(bytes.data(), number);
    mix({bytes.data(), bytes.size()});
  }
  void add(std::string_view bytes) {
    add(std::ssize(bytes));
    mix(bytes);
  }
  void add_null() { add(-1); }
  [[nodiscard]] std::int64_t value() const { return ~crc_; }

 private:
  void mix(std::string_view bytes) {
    if (bytes.empty()) return;
    // ISA-L only reads the buffer.
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    crc_ = crc32_iscsi(data, static_cast<int>(bytes.size()), crc_);
  }

  std::uint32_t crc_ = ~0U;
};

bool matches_checksum(sqlite3_stmt* statement) {
  const Row row(statement);
  const int last = sqlite3_column_count(statement) - 1;
  Checksum checksum;
  for (int column = 0; column < last; ++column) {
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
      checksum.add_null();
    } else if (type == SQLITE_INTEGER) {
      checksum.add(row.number(column));
    } else {
      checksum.add(row.bytes(column));
    }
  }
  return checksum.value() == row.number(last);
}

}  // namespace

std::int64_t Row::number(int column) const { return sqlite3_column_int64(statement_, column); }

std::optional<std::int64_t> Row::number_or_null(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return number(column);
}

std::string_view Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::string path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(path_.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(result);
  check(sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
  // Someone may be looking at the file with another tool.
  check(sqlite3_busy_timeout(opened, 5000));
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  const std::string reason = sqlite3_errmsg(connection_.get());
  // Our statements are fixed, so one that makes no sense has met a changed table.
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR)
    throw Damage(reason);
  if (result == SQLITE_FULL) throw std::runtime_error("the disk is full");
  const int cause = sqlite3_system_errno(connection_.get());
  if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && cause != 0)
    throw std::system_error(cause, std::generic_category(), reason);
  if (result == SQLITE_IOERR)
    throw std::runtime_error(reason + "; the disk or a quota may be full");
  throw std::runtime_error(reason);
}

sqlite3_stmt* Database::prepared(std::string_view sql) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                             &statement, nullptr));
    found = statements_.emplace(sql, std::unique_ptr<sqlite3_stmt, Close>(statement)).first;
  }
  sqlite3_reset(found->second.get());
  return found->second.get();
}

sqlite3_stmt* Database::bound(std::string_view sql, Cells cells) {
  sqlite3_stmt* statement = prepared(sql);
  int place = 0;
  for (const Cell& cell : cells) {
    const std::string_view bytes = cell.bytes;
    ++place;
    if (cell.type == Cell::Type::null) {
      check(sqlite3_bind_null(statement, place));
    } else if (cell.type == Cell::Type::number) {
      check(sqlite3_bind_int64(statement, place, cell.number));
    } else if (cell.type == Cell::Type::text) {
      check(
          sqlite3_bind_text64(statement, place, bytes.data(), bytes.size(), nullptr, SQLITE_UTF8));
    } else {
      check(sqlite3_bind_blob64(statement, place, bytes.data(), bytes.size(), nullptr));
    }
  }
  return statement;
}

bool Database::step(sqlite3_stmt* statement) const {
  const int result = sqlite3_step(statement);
  if (result != SQLITE_ROW && result != SQLITE_DONE) check(result);
  return result == SQLITE_ROW;
}

void Database::execute(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::string Database::ask(std::string_view sql) {
  sqlite3_stmt* statement = prepared(sql);
  std::string answer = step(statement) ? Row(statement).text(0) : "";
  sqlite3_reset(statement);
  return answer;
}

void Database::run(std::string_view sql, Cells cells) { step(bound(sql, cells)); }

void Database::put(std::string_view table, Cells cells) {
  std::string sql = fmt::format("REPLACE INTO {} VALUES (", table);
  Checksum checksum;
  for (const Cell& cell : cells) {
    sql += "?,";
    if (cell.type == Cell::Type::null) {
      checksum.add_null();
    } else if (cell.type == Cell::Type::number) {
      checksum.add(cell.number);
    } else {
      checksum.add(cell.bytes);
    }
  }
  sqlite3_stmt* statement = bound(sql + "?)", cells);
  check(sqlite3_bind_int64(statement, static_cast<int>(cells.size()) + 1, checksum.value()));
  step(statement);
}

void Database::each_row(std::string_view table, std::string_view order,
                        const std::function<void(const Row&)>& visit) {
  sqlite3_stmt* statement = prepared(fmt::format("SELECT * FROM {} ORDER BY {}", table, order));
  for (std::int64_t count = 1; step(statement); ++count) {
    if (!matches_checksum(statement))
      throw Damage(fmt::format("row {} of the table of {} fails its checksum", count, table));
    visit(Row(statement));
  }
}

void Database::begin_writing() {
  // NORMAL syncs only when the log is copied into the file, which is what keeps a power cut from
  // corrupting it.
  execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
      "PRAGMA journal_size_limit = 268435456");
  page_bytes_ = std::stoll(ask("PRAGMA page_size"));
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr));
  // The hook takes the place of SQLite's own checkpoints.
  sqlite3_wal_hook(
      connection_.get(),
      [](void* self, sqlite3* /*connection*/, const char* /*name*/, int pages) {
        static_cast<Database*>(self)->log_pages_ = pages;
        static_cast<Database*>(self)->log_grew_ = true;
        return SQLITE_OK;
      },
      this);
}

void Database::transaction(const std::function<void()>& changes) {
  const bool copier_is_idle =
      !copier_.valid() || copier_.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
  log_grew_ = false;
  run("BEGIN IMMEDIATE", {});
  try {
    changes();
    run("COMMIT", {});
  } catch (...) {
    // After some errors SQLite has rolled back already.
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
  if (log_grew_) limit_write_ahead_log(copier_is_idle);
}

// Copying the log into the file waits for the disk, so another thread does it. A copy that fails
// loses nothing, and the log then grows until a transaction meets the same error.
void Database::limit_write_ahead_log(bool copier_was_idle) {
  constexpr std::int64_t bytes_between_copies = std::int64_t{16} << 20;
  if (log_pages_ < copied_pages_) copied_pages_ = 0;
  if (log_pages_ * page_bytes_ >= most_log_bytes) {
    // The log starts over only once a copy has caught up, which steady writes never let it.
    if (copier_.valid()) copier_.wait();
    copy_log_to_file();
  } else if (copier_was_idle &&
             (log_pages_ - copied_pages_) * page_bytes_ >= bytes_between_copies) {
    // It was idle before this transaction, so the log cannot start over just as the copy begins.
    copied_pages_ = log_pages_;
    copier_ = std::async(std::launch::async, [this] { copy_until_caught_up(); });
  }
}

// A copy writes each byte again, so it lets a burst go first, unless the log is half full.
void Database::await_lull() const {
  for (int before = -1; log_pages_ != before && log_pages_ * page_bytes_ < most_log_bytes / 2;) {
    before = log_pages_;
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
  }
}

// It follows a burst to its end, so that the next one finds the log free, but not a trickle.
void Database::copy_until_caught_up() const {
  constexpr std::int64_t burst_bytes = std::int64_t{1} << 20;
  await_lull();
  Database copier(path_);
  copier.execute("PRAGMA user_version");  // The first read opens the log.
  for (int before = 0;;) {
    const int copied = copier.copy_log_to_file();
    if (copied >= log_pages_ || (copied - before) * page_bytes_ < burst_bytes) return;
    before = copied;
  }
}

int Database::copy_log_to_file() {
  int copied = -1;
  const int result = sqlite3_wal_checkpoint_v2(connection_.get(), "main", SQLITE_CHECKPOINT_PASSIVE,
                                               nullptr, &copied);
  return result == SQLITE_OK ? copied : -1;
}

}  // namespace mini_broker::store
