#include "mini_broker/cli/support/running_clusters.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "mini_broker/base/environment.hpp"
#include "mini_broker/base/errors.hpp"

namespace mini_broker::cli {
namespace {

[[noreturn]] void refuse_path(const std::filesystem::path& path) {
  refuse("cannot use {}: {}", path.string(), std::generic_category().message(errno));
}

// Whoever can write here could have a command sent elsewhere, and whoever can read gets tokens.
std::filesystem::path private_folder() {
  const std::string runtime = environment_variable("XDG_RUNTIME_DIR");
  const std::filesystem::path base =
      runtime.empty() ? std::filesystem::temp_directory_path() : std::filesystem::path(runtime);
  std::filesystem::path folder = base / fmt::format("mini-broker-{}", ::geteuid());
  struct stat status {};
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) refuse_path(folder);
  if (::lstat(folder.c_str(), &status) != 0) refuse_path(folder);
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() ||
      (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    refuse("cannot use {}: it is not a folder of this user alone", folder.string());
  }
  return folder;
}

bool is_locked(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file.get() >= 0 && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace

Listing::Listing(const RunningCluster& cluster) {
  // It gets its extension only once it is locked and whole.
  std::string draft = private_folder() / "XXXXXX";
  file_.reset(::mkostemp(draft.data(), O_CLOEXEC));
  path_ = draft + ".cluster";
  const std::string text =
      fmt::format("{}\n{}\n{}\n", cluster.bootstrap, cluster.control, cluster.token);
  if (file_.get() < 0 || ::flock(file_.get(), LOCK_EX) != 0 ||
      ::write(file_.get(), text.data(), text.size()) != std::ssize(text) ||
      ::rename(draft.c_str(), path_.c_str()) != 0) {
    refuse_path(draft);
  }
}

Listing::~Listing() { ::unlink(path_.c_str()); }

std::vector<RunningCluster> running_clusters() {
  std::vector<RunningCluster> clusters;
  for (const auto& entry : std::filesystem::directory_iterator(private_folder())) {
    if (entry.path().extension() != ".cluster") continue;
    RunningCluster cluster;
    std::ifstream(entry.path()) >> cluster.bootstrap >> cluster.control >> cluster.token;
    if (!is_locked(entry.path())) {
      ::unlink(entry.path().c_str());
    } else if (!cluster.control.empty()) {
      clusters.push_back(std::move(cluster));
    }
  }
  std::ranges::sort(clusters, {}, &RunningCluster::bootstrap);
  return clusters;
}

std::string token_from_environment() { return environment_variable("MINI_BROKER_TOKEN"); }

}  // namespace mini_broker::cli
