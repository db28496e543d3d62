// Calls of the Java client. It uses only what every release from 3.2 on has.

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.AppInfoParser;

public class Steps {
  static final ObjectMapper json = new ObjectMapper();
  static KafkaConsumer<String, String> consumer;
  static KafkaProducer<String, String> producer;

  public static void main(String[] arguments) throws Exception {
    System.out.println(json.createObjectNode().put("version", AppInfoParser.getVersion()));
    for (var input = new Scanner(System.in); input.hasNextLine(); ) {
      JsonNode command = json.readTree(input.nextLine());
      var answer = json.createObjectNode().put("id", command.get("id").asInt());
      try {
        answer.putPOJO("done", step(command));
      } catch (Exception error) {
        answer.put("error", error.toString());
      }
      System.out.println(answer);
    }
    System.exit(0);
  }

  static Object step(JsonNode command) throws Exception {
    String topic = command.path("topic").asText();
    Properties settings = json.convertValue(command.get("settings"), Properties.class);
    switch (command.get("op").asText()) {
      case "subscribe" -> {
        settings.put("group.id", command.get("group").asText());
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(topic));
      }
      case "poll" -> {
        var values = new ArrayList<String>();
        consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
        return Map.of("values", values);
      }
      case "open_producer" -> {
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
        producer.initTransactions();
      }
      case "send" -> {
        int partition = command.get("partition").asInt();
        producer.send(new ProducerRecord<>(topic, partition, null, command.get("value").asText())).get();
      }
      case "begin" -> producer.beginTransaction();
      case "commit" -> producer.commitTransaction();
      case "abort" -> producer.abortTransaction();
      default -> throw new IllegalArgumentException(command.toString());
    }
    return null;
  }
}
