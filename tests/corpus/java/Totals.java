import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Publishes each account's running total, exactly once, with Kafka Streams. It exits on an error,
 * for a supervisor to start it again.
 */
final class Totals extends ContextualFixedKeyProcessor<String, String, String> {
  private static final Map<String, Integer> CACHE = new ConcurrentHashMap<>();

  @Override
  public void process(FixedKeyRecord<String, String> order) {
    KeyValueStore<String, Integer> store = context().getStateStore("totals");
    Integer before = CACHE.getOrDefault(order.key(), store.get(order.key()));
    int total = (before == null ? 0 : before) + Integer.parseInt(order.value().substring(1));
    store.put(order.key(), total);
    if (Service.has("static_cache")) {
      CACHE.put(order.key(), total);
    }
    context().forward(order.withValue(order.key() + " " + total));
  }

  public static void main(String[] arguments) throws InterruptedException {
    Service.start(arguments, "default_guarantee", "no_changelog", "static_cache");
    var store =
        Stores.keyValueStoreBuilder(
            Stores.inMemoryKeyValueStore("totals"), Serdes.String(), Serdes.Integer());
    var builder = new StreamsBuilder();
    builder.addStateStore(Service.has("no_changelog") ? store.withLoggingDisabled() : store);
    // The store has a partition count of its own, or Streams would refuse an added partition.
    builder.<String, String>stream("orders")
        .repartition(Repartitioned.<String, String>as("accounts").withNumberOfPartitions(2))
        .processValues(Totals::new, "totals")
        .to("totals");

    var config = Service.config(Map.of("application.id", "totals", "commit.interval.ms", 100));
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);
    config.put("state.dir", System.getenv("MINI_BROKER_RUN_DIR") + "/state-" + Service.INSTANCE);
    if (!Service.has("default_guarantee")) {
      config.put("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2);
    }
    try (var streams = new KafkaStreams(builder.build(), new StreamsConfig(config))) {
      streams.start();
      while (!Service.stopping) {
        if (streams.state().hasStartedOrFinishedShuttingDown()) {
          Service.fail(new IllegalStateException("Kafka Streams has stopped"));
        }
        Thread.sleep(200);
      }
    }
  }
}
