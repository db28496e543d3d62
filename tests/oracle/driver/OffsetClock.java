import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRecord;
import org.apache.kafka.coordinator.common.runtime.CoordinatorResult;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRuntime;
import org.apache.kafka.coordinator.common.runtime.CoordinatorRuntime.CoordinatorWriteOperation;
import org.apache.kafka.coordinator.group.GroupCoordinatorShard;

/** The clock by which one Kafka node dates commits and group states. Its timers stay on real time. */
final class OffsetClock {
  private final AtomicLong aheadMs = new AtomicLong();
  private final CoordinatorRuntime<GroupCoordinatorShard, CoordinatorRecord> runtime;

  /** The node's group coordinators must have loaded, and have no groups yet. */
  @SuppressWarnings("unchecked")
  OffsetClock(KafkaRaftServer server) throws ReflectiveOperationException {
    runtime = (CoordinatorRuntime<GroupCoordinatorShard, CoordinatorRecord>) Private.get(
        server, "broker", "groupCoordinator", "runtime");
    Object time = Proxy.newProxyInstance(Time.class.getClassLoader(), new Class<?>[] {Time.class},
        (self, method, arguments) -> method.getName().equals("milliseconds")
            ? (Object) (System.currentTimeMillis() + aheadMs.get()) : method.invoke(Time.SYSTEM, arguments));
    onEachShard(shard -> {
      try {
        for (String part : List.of("groupMetadataManager", "offsetMetadataManager")) {
          Private.set(Private.get(shard, part), "time", time);
        }
      } catch (ReflectiveOperationException error) {
        throw new IllegalStateException(error);
      }
      return new CoordinatorResult<>(List.of());
    });
  }

  /** Also runs the check for expired offsets, which Kafka would run every ten minutes. */
  void advance(Duration time) {
    aheadMs.addAndGet(time.toMillis());
    onEachShard(GroupCoordinatorShard::cleanupGroupMetadata);
  }

  private void onEachShard(CoordinatorWriteOperation<GroupCoordinatorShard, Void, CoordinatorRecord> operation) {
    for (var done : runtime.scheduleWriteAllOperation("oracle", operation)) done.join();
  }
}
