package plain;

import static minibroker.Actions.commit;
import static minibroker.Actions.evictMember;
import static minibroker.Actions.moveLeader;
import static minibroker.Conditions.drained;
import static minibroker.Conditions.hasMembers;
import static minibroker.Conditions.hasRecord;
import static minibroker.Conditions.hasRecords;
import static minibroker.Points.aboutToCommit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import minibroker.CheckFailed;
import minibroker.Clock;
import minibroker.Cluster;
import minibroker.Job;
import minibroker.Message;
import minibroker.MiniBroker;
import minibroker.Partition;
import org.apache.kafka.clients.admin.Admin;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@MiniBroker(topics = "orders")
class ClusterTest {
  static final Partition ORDERS = new Partition("orders", 0);
  Cluster kafka;

  @BeforeEach
  void keep(Cluster given) {
    kafka = given;
  }

  @Test
  void theUsualListenerIsNamedAfterItsProtocol() {
    assertThat(kafka.listener("PLAINTEXT")).isEqualTo(kafka.bootstrap());
    assertThatIllegalArgumentException().isThrownBy(() -> kafka.listener("SSL"));
  }

  @RepeatedTest(2)
  void eachTestHasAFreshCluster(Cluster same) {
    assertThat(same).isSameAs(kafka);
    assertThat(kafka.records(ORDERS)).isEmpty();
    kafka.topic("orders").append("a");
  }

  @Test
  @MiniBroker(brokers = 1)
  void aMethodReplacesTheOptionsOfItsClass() {
    assertThat(kafka.bootstrap()).doesNotContain(",");
    assertThat(kafka.snapshot().get("topics"))
        .asInstanceOf(InstanceOfAssertFactories.MAP)
        .isEmpty();
  }

  @Test
  @MiniBroker(kafkaVersion = "3.6")
  void anOlderReleaseHasItsOwnMetadataVersion() throws Exception {
    try (Admin admin =
        Admin.create(Map.<String, Object>of("bootstrap.servers", kafka.bootstrap()))) {
      var features = admin.describeFeatures().featureMetadata().get().finalizedFeatures();
      assertThat(features.get("metadata.version").maxVersionLevel()).isEqualTo((short) 14);
    }
  }

  @Nested
  class Inner {
    @Test
    void hasTheOptionsOfTheOuterClass() {
      assertThat(kafka.records(ORDERS)).isEmpty();
    }
  }

  @Test
  void anEvictionBeforeTheCommitRepeatsTheWork() {
    kafka.topic("orders").append("a");
    kafka.when(aboutToCommit("billing", ORDERS, 0)).then(evictMember());
    Billing billing = new Billing(kafka);
    kafka.spawn(billing);

    kafka.eventually(drained("billing"));
    assertThat(billing.charged).containsExactly("a", "a");
    assertThat(kafka.deliveries("billing", ORDERS, 0)).isEqualTo(2);
    assertThat(kafka.committedOffset("billing", ORDERS)).hasValue(1);
    assertThat(kafka.history("committed")).hasSize(1);
    kafka.report("billing").require("lost_processing");
    assertThatThrownBy(() -> kafka.requireProcessedExactlyOnce("billing"))
        .hasMessageStartingWith("duplicate_processing: ");
  }

  @Test
  void aCheckWithoutEvidenceDoesNotPass() {
    assertThatThrownBy(() -> kafka.report().require("lost_processing"))
        .isInstanceOf(CheckFailed.class)
        .hasMessageStartingWith("lost_processing: it has no evidence");
    assertThatIllegalArgumentException().isThrownBy(() -> kafka.report().require("nonsense"));
  }

  @Test
  void anyBytesComeBack() {
    Random random = new Random(1);
    List<Message> sent =
        Stream.generate(() -> Message.ofBytes(bytes(random), bytes(random))).limit(200).toList();
    Message text = Message.of("é\"\\\u0000😀", null).withHeader("h", "1").withTimestamp(5);
    kafka.topic("orders").append(sent).append(text);

    List<Message> read = kafka.records(ORDERS);
    for (int i = 0; i < sent.size(); i++) {
      assertThat(read.get(i).keyBytes()).isEqualTo(sent.get(i).keyBytes());
      assertThat(read.get(i).valueBytes()).isEqualTo(sent.get(i).valueBytes());
    }
    assertThat(read.get(200))
        .extracting(
            Message::key, Message::value, m -> m.header("h"), Message::timestamp, Message::offset)
        .containsExactly(text.key(), null, "1", 5L, 200L);
    assertThat(kafka.createTopic("copy").append(read).partition(0))
        .satisfies(copy -> assertThat(kafka.records(copy)).hasSize(201));
  }

  static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(4)];
    random.nextBytes(bytes);
    return random.nextInt(8) == 0 ? null : bytes;
  }

  @Test
  void aNameStaysTextInAQuery() {
    String group = "a b+&=%é\"\n😀";
    kafka.topic("orders").append("a");
    kafka.perform(commit(group, ORDERS, 1));
    assertThat(kafka.committedOffset(group, ORDERS)).hasValue(1);
    assertThat(kafka.committedOffset("other", ORDERS)).isEmpty();
  }

  @Test
  void outputCanBeAwaitedAndReadWhole() {
    kafka.createTopic("paid", 2).append(Message.of("b").withPartition(1));
    assertThat(kafka.whyNot(hasRecords("paid", 2))).isPresent();
    kafka.topic("paid").append(Message.of("key", "a").withPartition(0));
    kafka.eventually(hasRecords("paid", 2));
    kafka.eventually(hasRecord("paid", null, "key"));
    assertThat(kafka.committedRecords("paid")).map(Message::value).containsExactly("a", "b");
  }

  @Test
  void aRefusalNamesItsCause() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kafka.topic("ordres").append("a"))
        .withMessageContaining("ordres");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kafka.spawnProcess("x", List.of("no-such-program")))
        .withMessageContaining("no-such-program");
  }

  @Test
  void aWaitThatTimesOutSaysWhy() {
    assertThatThrownBy(() -> kafka.eventually(hasMembers("nobody", 1), Duration.ofMillis(1)))
        .isInstanceOf(CheckFailed.class)
        .hasMessageContainingAll("Timed out", "nobody");
    assertThat(kafka.whyNot(hasMembers("nobody", 1))).isPresent();
  }

  @Test
  void aSnapshotShowsWhatChanged() {
    Map<String, Object> before = kafka.snapshot();
    kafka.guard(() -> kafka.topic("orders").append("a"));
    kafka.perform(moveLeader(ORDERS));
    assertThat(kafka.diff(before)).anyMatch(line -> line.startsWith("orders/0 leader"));
  }

  @Test
  @MiniBroker(clock = Clock.VIRTUAL, timeoutSeconds = 7200)
  @Timeout(60)
  void anHourPassesOnTheVirtualClock(@TempDir Path folder) {
    kafka.spawnProcess("first", List.of("sleep", "3600")).join();

    Path file = folder.resolve("awake");
    kafka.spawnProcess("second", List.of("sh", "-c", "sleep 60; touch \"$0\"", file.toString()));
    kafka.eventually("the file", () -> Files.exists(file));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> kafka.spawn(stopping -> {}))
        .withMessageContaining("spawnProcess");
  }

  @Test
  void eachInstanceOfACommandHasItsOwnAddress(@TempDir Path folder) {
    String script = "touch \"$0/$KAFKA_BOOTSTRAP_SERVERS\"; exec sleep 600";
    kafka.spawnInstances("worker", 2, List.of("sh", "-c", script, folder.toString()));
    for (String name : List.of("worker-1", "worker-2")) {
      kafka.eventually(name, () -> Files.exists(folder.resolve(kafka.bootstrap(name))));
    }
  }

  @Test
  void aProcessGetsItsAddressAndStartsAgain(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("seen");
    String script = "echo $KAFKA_BOOTSTRAP_SERVERS >>\"$FILE\"";
    Job job =
        kafka.spawnProcess("job", List.of("sh", "-c", script), Map.of("FILE", file.toString()));
    job.join();
    job.start();
    job.join();
    assertThat(Files.readAllLines(file))
        .containsExactly(kafka.bootstrap("job"), kafka.bootstrap("job"));

    Job sleeper = kafka.spawnProcess("sleeper", List.of("sleep", "600"));
    sleeper.kill();
    assertThat(sleeper.isRunning()).isFalse();
  }
}
