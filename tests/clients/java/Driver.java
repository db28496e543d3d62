// The driver for the Java client. ../driver.py gives the protocol.

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.AppInfoParser;

public record Driver(JsonNode command) implements ConsumerRebalanceListener {
  static final ObjectMapper json = new ObjectMapper();
  static final Set<Integer> stopped = ConcurrentHashMap.newKeySet();

  public static void main(String[] arguments) throws Exception {
    System.out.println(json.createObjectNode().put("version", AppInfoParser.getVersion()));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      var driver = new Driver(json.readTree(line));
      if (driver.text("op").equals("stop")) stopped.add(driver.number("id"));
      else new Thread(driver::run).start();
    }
    System.exit(0);
  }

  void run() {
    try {
      Object result = null;
      switch (text("op")) {
        case "produce" -> produce();
        case "consume" -> consume();
        default -> result = administer();
      }
      emit("done", result);
    } catch (Exception error) {
      emit("error", error.toString());
    }
  }

  String text(String field) {
    return command.path(field).asText();
  }

  int number(String field) {
    return command.path(field).asInt();
  }

  Properties settings(String field) {
    return json.convertValue(command.get(field), Properties.class);
  }

  void emit(String event, Object value) {
    System.out.println(json.createObjectNode().put("id", number("id")).putPOJO(event, value));
  }

  Producer<String, String> newProducer(Properties settings) {
    boolean transactional = command.has("transactional_id");
    if (transactional) settings.put("transactional.id", text("transactional_id"));
    var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    if (transactional) producer.initTransactions();
    return producer;
  }

  void produce() throws Exception {
    Properties settings = settings("settings");
    settings.put("compression.type", text("codec"));
    boolean transactional = command.has("transactional_id");
    try (var producer = newProducer(settings)) {
      for (JsonNode batch : command.get("batches")) {
        if (transactional) producer.beginTransaction();
        var sent = new ArrayList<Future<?>>();
        for (JsonNode each : batch.get("records")) {
          var record =
              new ProducerRecord<>(
                  text("topic"), 0, each.get("key").asText(), each.get("value").asText());
          record.headers().add("h", each.get("header").asText().getBytes(StandardCharsets.UTF_8));
          sent.add(producer.send(record));
        }
        for (Future<?> each : sent) each.get();
        if (batch.get("abort").asBoolean()) producer.abortTransaction();
        else if (transactional) producer.commitTransaction();
      }
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    emit("assigned", partitions.stream().map(TopicPartition::partition).toList());
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    emit("revoked", partitions.stream().map(TopicPartition::partition).toList());
  }

  Consumer<String, String> newConsumer() {
    Properties settings = settings("settings");
    settings.put("group.id", text("group"));
    settings.put("auto.offset.reset", "earliest");
    settings.put("enable.auto.commit", "false");
    settings.put("isolation.level", "read_committed");
    settings.put("max.poll.records", "1");
    if (text("protocol").equals("cooperative")) {
      settings.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
    }
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  void consume() {
    try (var forwarder =
            command.has("forward_to") ? newProducer(settings("producer_settings")) : null;
        var consumer = newConsumer()) {
      consumer.subscribe(List.of(text("topic")), this);
      while (!stopped.contains(number("id"))) {
        var records = consumer.poll(Duration.ofMillis(50));
        for (var record : records) {
          var header = new String(record.headers().lastHeader("h").value(), StandardCharsets.UTF_8);
          emit("record", Map.of("partition", record.partition(), "offset", record.offset(),
                                "key", record.key(), "value", record.value(), "header", header));
          if (forwarder != null) {
            forwarder.beginTransaction();
            forwarder.send(new ProducerRecord<>(text("forward_to"), 0, null, record.value()));
            forwarder.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
            forwarder.commitTransaction();
            continue;
          }
          try {
            consumer.commitSync(records.nextOffsets());
          } catch (KafkaException error) {
            emit("note", error.toString());
          }
        }
      }
    }
  }

  Object administer() throws Exception {
    String topic = text("topic");
    String group = text("group");
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var first = new TopicPartition(topic, 0);
    try (var admin = Admin.create(settings("settings"))) {
      Future<?> answer = switch (text("op")) {
        case "create_topic" ->
            admin.createTopics(List.of(new NewTopic(topic, number("partitions"), (short) 3))).all();
        case "grow_topic" ->
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(number("partitions")))).all();
        case "delete_topic" -> admin.deleteTopics(List.of(topic)).all();
        case "set_config" -> {
          var entry = new ConfigEntry(text("name"), text("value"));
          var change = new AlterConfigOp(entry, AlterConfigOp.OpType.SET);
          yield admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all();
        }
        case "get_config" ->
            admin.describeConfigs(List.of(resource)).all()
                .thenApply(configs -> configs.get(resource).get(text("name")).value());
        case "delete_records" ->
            admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(number("before")))).all();
        case "group_members" ->
            admin.describeConsumerGroups(List.of(group)).all().thenApply(groups ->
                groups.get(group).members().stream().map(MemberDescription::clientId).toList());
        case "group_offset" ->
            admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()
                .thenApply(offsets -> offsets.get(first).offset());
        default -> throw new IllegalArgumentException(text("op"));
      };
      return answer.get();
    }
  }
}
