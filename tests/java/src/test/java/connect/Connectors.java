package connect;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.source.ExactlyOnceSupport;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** A source that counts up to a limit, and a sink that remembers what it was given. */
public final class Connectors {
  static final AtomicLong limit = new AtomicLong();
  static final Set<Object> received = ConcurrentHashMap.newKeySet();

  private Connectors() {}

  public static final class Counter extends SourceConnector {
    @Override
    public ExactlyOnceSupport exactlyOnceSupport(Map<String, String> config) {
      return ExactlyOnceSupport.SUPPORTED;
    }

    @Override
    public Class<? extends Task> taskClass() {
      return CounterTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return List.of(Map.of());
    }

    @Override
    public ConfigDef config() {
      return new ConfigDef();
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> config) {}

    @Override
    public void stop() {}
  }

  public static final class CounterTask extends SourceTask {
    private static final Map<String, String> SOURCE = Map.of("source", "counter");
    private long next;

    @Override
    public void start(Map<String, String> config) {
      Map<String, Object> stored = context.offsetStorageReader().offset(SOURCE);
      next = stored == null ? 0 : (Long) stored.get("next");
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      if (next >= limit.get()) {
        Thread.sleep(5);
        return null;
      }
      String value = String.valueOf(next++);
      return List.of(
          new SourceRecord(SOURCE, Map.of("next", next), "numbers", Schema.STRING_SCHEMA, value));
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void stop() {}
  }

  public static final class Memory extends SinkConnector {
    @Override
    public Class<? extends Task> taskClass() {
      return MemoryTask.class;
    }

    @Override
    public List<Map<String, String>> taskConfigs(int most) {
      return List.of(Map.of());
    }

    @Override
    public ConfigDef config() {
      return new ConfigDef();
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> config) {}

    @Override
    public void stop() {}
  }

  public static final class MemoryTask extends SinkTask {
    @Override
    public void put(Collection<SinkRecord> records) {
      records.forEach(record -> received.add(record.value()));
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> config) {}

    @Override
    public void stop() {}
  }
}
