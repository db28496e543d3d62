package spring;

import static minibroker.Conditions.drained;
import static org.assertj.core.api.Assertions.assertThat;

import minibroker.Cluster;
import minibroker.Message;
import minibroker.MiniBroker;
import minibroker.Partition;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.ActiveProfiles;

@SpringBootTest(
    properties = {
      "spring.kafka.streams.application-id=texts",
      "spring.kafka.streams.properties.commit.interval.ms=10",
      "spring.kafka.listener.auto-startup=false",
    })
@ActiveProfiles("streams")
@MiniBroker(topics = {"words", "texts"})
class StreamsTest {
  @RepeatedTest(2)
  void noLocalStateComesFromTheTestBefore(Cluster kafka) {
    kafka.topic("words").append(Message.of("key", "word"));
    kafka.eventually(drained("texts"));
    assertThat(kafka.records(new Partition("texts", 0)))
        .map(Message::value)
        .containsExactly("word");
  }
}
