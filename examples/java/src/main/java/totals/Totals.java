package totals;

import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** Reads each customer's purchases from "purchases", and writes their running total to "totals". */
public final class Totals {
  private Totals() {}

  /**
   * The bug. Exactly-once takes back what an aborted transaction did to topics and state stores,
   * but not to a map. Its purchases come again, and are added again.
   */
  public static Topology inAMap() {
    Map<String, String> totals = new ConcurrentHashMap<>();
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> purchases = builder.stream("purchases");
    purchases
        .mapValues((customer, cents) -> totals.merge(customer, cents, Totals::add))
        .to("totals");
    return builder.build();
  }

  /** The fix. */
  public static Topology inAStateStore() {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> purchases = builder.stream("purchases");
    purchases
        .groupByKey()
        .reduce(Totals::add, Materialized.as(Stores.inMemoryKeyValueStore("sums")))
        .toStream()
        .to("totals");
    return builder.build();
  }

  /** The settings give the address and the state folder. */
  public static KafkaStreams start(Topology topology, Map<String, Object> settings) {
    Properties config = new Properties();
    config.putAll(settings);
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, "totals");
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    KafkaStreams streams = new KafkaStreams(topology, config);
    streams.start();
    return streams;
  }

  private static String add(String total, String cents) {
    return String.valueOf(Long.parseLong(total) + Long.parseLong(cents));
  }
}
