#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <functional>
#include <future>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "protocol/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace mini_broker::store {

// The file does not hold what was written to it.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A value on its way into a row. It does not own its bytes.
struct Cell {
  enum class Type { null, number, text, blob };

  // NOLINTBEGIN(google-explicit-constructor)
  template <std::integral Number>
  Cell(Number number) : type(Type::number), number(number) {}
  Cell(std::optional<std::int64_t> number)
      : type(number ? Type::number : Type::null), number(number.value_or(0)) {}
  Cell(const std::string& text) : type(Type::text), bytes(text) {}
  Cell(const protocol::Bytes& blob) : type(Type::blob), bytes(blob.view()) {}
  // NOLINTEND(google-explicit-constructor)

  Type type;
  std::int64_t number = 0;
  std::string_view bytes;
};

using Cells = std::initializer_list<Cell>;

// Valid during the visit that it is given to.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  [[nodiscard]] std::int64_t number(int column) const;
  template <class Number = int>
  [[nodiscard]] Number as(int column) const {
    return static_cast<Number>(number(column));
  }
  [[nodiscard]] std::optional<std::int64_t> number_or_null(int column) const;
  [[nodiscard]] std::string_view bytes(int column) const;
  [[nodiscard]] std::string text(int column) const { return std::string(bytes(column)); }

 private:
  sqlite3_stmt* statement_;
};

// One connection to SQLite, for one thread at a time. Failures throw Damage or std::runtime_error.
// SQLite does not notice a changed byte, so the last column of each table is its row's checksum.
class Database {
 public:
  explicit Database(std::string path);

  // Any number of statements.
  void execute(const std::string& sql);
  // The first value of the first row.
  std::string ask(std::string_view sql);
  void run(std::string_view sql, Cells cells);
  // Takes the place of a row with the same key.
  void put(std::string_view table, Cells cells);
  void each_row(std::string_view table, std::string_view order,
                const std::function<void(const Row&)>& visit);

  // Until then, even closing leaves the files as they were found.
  void begin_writing();
  // Once it returns, the changes outlast the process. If it throws, all or none of them do.
  void transaction(const std::function<void()>& changes);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void check(int result) const;
  sqlite3_stmt* prepared(std::string_view sql);
  sqlite3_stmt* bound(std::string_view sql, Cells cells);
  bool step(sqlite3_stmt* statement) const;
  void limit_write_ahead_log(bool copier_was_idle);
  void await_lull() const;
  void copy_until_caught_up() const;
  // Returns how many pages of the write-ahead log are then in the file, or -1.
  int copy_log_to_file();

  std::string path_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
  std::int64_t page_bytes_ = 0;
  // The length of the write-ahead log after the last transaction that wrote to it.
  std::atomic<int> log_pages_ = 0;
  bool log_grew_ = false;
  std::int64_t copied_pages_ = 0;
  std::future<void> copier_;
};

}  // namespace mini_broker::store
