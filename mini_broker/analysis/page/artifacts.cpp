#include <mini_broker/json.hpp>
#include <mini_broker/page.hpp>

#include "mini_broker/base/file.hpp"

namespace mini_broker {

void write_artifacts(const std::filesystem::path& folder, const History& history,
                     const Snapshot& snapshot, const PageText& text) {
  std::filesystem::create_directories(folder);
  write_file(folder / "partition_snapshot.json", to_json(snapshot) + '\n');
  write_file(folder / "history.json", to_json(history) + '\n');
  write_file(folder / "timeline.html", timeline_page(history, snapshot, text));
}

}  // namespace mini_broker
