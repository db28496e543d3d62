package totals;

import static minibroker.Conditions.drained;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import minibroker.Cluster;
import minibroker.Explorer;
import minibroker.Fault;
import minibroker.Message;
import minibroker.MiniBroker;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@MiniBroker(topics = {"purchases", "totals"})
class TotalsTest {
  @TempDir Path folder;

  void addsEachPurchaseOnce(Cluster kafka, Supplier<Topology> topology) throws Exception {
    kafka.topic("purchases").append(Message.of("ada", "500"), Message.of("ada", "250"));

    Map<String, Object> settings = kafka.clientConfig("totals-1");
    settings.put(StreamsConfig.STATE_DIR_CONFIG, Files.createTempDirectory(folder, "").toString());
    kafka.start(() -> Totals.start(topology.get(), settings));

    kafka.eventually(drained("totals"));
    assertThat(kafka.committedRecords("totals")).last().extracting(Message::value).isEqualTo("750");
  }

  @Test
  void aMapPassesWhenNothingGoesWrong(Cluster kafka) throws Exception {
    addsEachPurchaseOnce(kafka, Totals::inAMap);
  }

  @Test
  void aMapIsCaughtByTheExplorer(Explorer explorer) {
    Explorer evictions = explorer.faults(Fault.EVICTION).maxFailures(1).parallel(4);
    assertThatThrownBy(() -> evictions.run(kafka -> addsEachPurchaseOnce(kafka, Totals::inAMap)))
        .hasMessageContainingAll("expected: \"750\"", "Actions.evictMember(");
  }

  @Test
  void aStateStoreSurvivesOrdinaryFaults(Explorer explorer) {
    explorer.runs(12).parallel(4).run(kafka -> addsEachPurchaseOnce(kafka, Totals::inAStateStore));
  }
}
