package spring;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

/** An application with each kind of client that Spring manages. */
@SpringBootConfiguration
@EnableAutoConfiguration
class Shop {
  final List<String> orders = new CopyOnWriteArrayList<>();

  @Bean
  NewTopic ordersTopic() {
    return TopicBuilder.name("orders").partitions(2).replicas(1).build();
  }

  @Bean
  DefaultErrorHandler skipAfterOneRetry() {
    return new DefaultErrorHandler(new FixedBackOff(0, 1));
  }

  @KafkaListener(topics = "orders", groupId = "shop")
  void onOrder(String order) {
    if (order.equals("poison")) {
      throw new IllegalStateException(order);
    }
    orders.add(order);
  }

  @KafkaListener(topics = "parcels", groupId = "packing", batch = "true")
  void onParcels(List<String> parcels) {
    if (parcels.contains("poison")) {
      throw new BatchListenerFailedException("poison", parcels.indexOf("poison"));
    }
    if (parcels.contains("bomb")) {
      throw new IllegalStateException("bomb");
    }
  }

  @KafkaListener(topics = "orders", groupId = "audit", autoStartup = "false")
  void neverStarted(String order) {}

  @Configuration
  @Profile("streams")
  @EnableKafkaStreams
  static class Streams {
    @Bean
    KStream<String, String> joined(StreamsBuilder builder) {
      KStream<String, String> words =
          builder.stream("words", Consumed.with(Serdes.String(), Serdes.String()));
      words.groupByKey().reduce(String::concat, Materialized.as("so-far")).toStream().to("texts");
      return words;
    }
  }
}
