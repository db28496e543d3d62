import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * The bytes that a script puts in a request: text, {subscribe: [TOPIC]} or {assign: {TOPIC: [0]}}.
 * A subscription with `label: 1` has the fields of version 0 and claims to be version 1.
 */
final class Payloads {
  static byte[] bytes(JsonNode json) {
    if (json.isTextual()) return json.asText().getBytes(UTF_8);
    if (json.has("subscribe")) {
      List<String> topics = new ArrayList<>();
      json.get("subscribe").forEach(topic -> topics.add(topic.asText()));
      if (!json.has("label")) return Utils.toArray(ConsumerProtocol.serializeSubscription(new Subscription(topics)));
      ByteBuffer first = ConsumerProtocol.serializeSubscription(new Subscription(topics), (short) 0);
      return Utils.toArray(first.putShort(0, json.get("label").shortValue()));
    }
    List<TopicPartition> partitions = new ArrayList<>();
    for (var topic : json.required("assign").properties()) {
      for (JsonNode index : topic.getValue()) {
        partitions.add(new TopicPartition(topic.getKey(), index.asInt()));
      }
    }
    return Utils.toArray(ConsumerProtocol.serializeAssignment(new Assignment(partitions)));
  }
}
