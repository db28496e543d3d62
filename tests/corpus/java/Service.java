import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** What the Java services share: their argument, their stop and their clients. */
final class Service {
  static final String INSTANCE = System.getenv().getOrDefault("MINI_BROKER_INSTANCE", "0");
  static volatile boolean stopping;
  private static String bug;

  private Service() {}

  /** After SIGTERM, the calling thread has five seconds to end. */
  static void start(String[] arguments, String... bugs) {
    bug = arguments.length > 0 ? arguments[0] : "none";
    if (!has("none") && !List.of(bugs).contains(bug)) {
      fail(new IllegalArgumentException("no such bug: " + bug));
    }
    Thread main = Thread.currentThread();
    main.setUncaughtExceptionHandler((thread, error) -> fail(error));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main)));
  }

  private static void stop(Thread main) {
    stopping = true;
    try {
      main.join(5000);
    } catch (InterruptedException error) {
      fail(error);
    }
    Runtime.getRuntime().halt(0);
  }

  static boolean has(String name) {
    return bug.equals(name);
  }

  static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  static Map<String, Object> config(Map<String, Object> settings) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put("bootstrap.servers", System.getenv("KAFKA_BOOTSTRAP_SERVERS"));
    // JMX is a good part of a client's start-up.
    config.put("metric.reporters", "");
    return config;
  }

  static KafkaConsumer<String, String> consumerOfOrders(String group) {
    var config =
        config(
            Map.of(
                "group.id", group, "auto.offset.reset", "earliest", "enable.auto.commit", false));
    var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of("orders"));
    return consumer;
  }

  static KafkaProducer<String, String> producer(Map<String, Object> settings) {
    return new KafkaProducer<>(config(settings), new StringSerializer(), new StringSerializer());
  }
}
