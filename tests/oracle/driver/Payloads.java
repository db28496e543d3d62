import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.utils.Utils;

/**
 * The bytes that a script puts in a request: text, {subscribe: [TOPIC]} or {assign: {TOPIC: [0]}}.
 * A subscription with `label: 1` has the fields of version 0 and claims to be version 1.
 * {claims: {...}} is an OAUTHBEARER message, with an optional alg, signature, identity and extension.
 * {password: P, bits: 256, rounds: 4096} is P salted with "pepper".
 */
final class Payloads {
  static byte[] bytes(JsonNode json) throws Exception {
    if (json.isTextual()) return json.asText().getBytes(UTF_8);
    if (json.has("claims")) return bearerMessage(json).getBytes(UTF_8);
    if (json.has("password")) {
      var formatter = new ScramFormatter(ScramMechanism.forMechanismName("SCRAM-SHA-" + json.get("bits").asInt()));
      return formatter.saltedPassword(json.get("password").asText(), "pepper".getBytes(UTF_8), json.get("rounds").asInt());
    }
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

  private static String bearerMessage(JsonNode json) {
    var base64 = Base64.getUrlEncoder().withoutPadding();
    String header = Messages.JSON.objectNode().put("alg", json.path("alg").asText("none")).toString();
    return "n,%s,\1auth=Bearer %s.%s.%s\1%s\1".formatted(
        json.has("identity") ? "a=" + json.get("identity").asText() : "",
        base64.encodeToString(header.getBytes(UTF_8)),
        base64.encodeToString(json.get("claims").toString().getBytes(UTF_8)),
        json.path("signature").asText(),
        json.has("extension") ? json.get("extension").asText() + "\1" : "");
  }
}
