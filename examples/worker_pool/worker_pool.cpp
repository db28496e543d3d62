#include "worker_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace {

struct Progress {
  std::set<std::int64_t> unfinished;
  std::int64_t after_highest_finished = 0;

  // Returns the offset to store.
  support::Offset finish(std::int64_t offset, WorkerPool::Store store) {
    unfinished.erase(offset);
    after_highest_finished = std::max(after_highest_finished, offset + 1);
    if (store == WorkerPool::Store::finished_prefix && !unfinished.empty()) {
      return {std::min(*unfinished.begin(), after_highest_finished)};
    }
    return {after_highest_finished};
  }
};

}  // namespace

void WorkerPool::operator()(const std::stop_token& stop) const {
  std::mutex mutex;
  std::condition_variable_any changed;
  std::deque<support::Received> queue;
  std::map<support::TopicPartition, Progress> progress;

  const auto finish_work_on = [&](const support::PartitionList& partitions) {
    std::unique_lock lock(mutex);
    for (const auto& partition : partitions) {
      changed.wait(lock, [&] { return progress[partition].unfinished.empty(); });
      progress.erase(partition);
    }
  };
  support::Consumer consumer(
      support::with(settings, {{"partition.assignment.strategy", "cooperative-sticky"},
                               {"enable.auto.offset.store", "false"}}),
      {.revoked = finish_work_on});
  consumer.subscribe({"events"});

  // Once asked to stop, a worker still empties the queue.
  const auto worker = [&](const std::stop_token& closing) {
    std::unique_lock lock(mutex);
    while (changed.wait(lock, closing, [&] { return !queue.empty(); })) {
      const support::Received record = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      work(record);
      lock.lock();
      consumer.store({{record.partition, progress[record.partition].finish(record.offset, store)}});
      changed.notify_all();
    }
  };
  std::vector<std::jthread> workers(threads);
  for (auto& thread : workers) thread = std::jthread(worker);

  while (auto record = consumer.poll(stop)) {
    const std::lock_guard lock(mutex);
    progress[record->partition].unfinished.insert(record->offset);
    queue.push_back(std::move(*record));
    changed.notify_all();
  }
}
