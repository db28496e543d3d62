import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;

/** A SCRAM login, whose requests depend on each cluster's nonce. Kafka's client checks the signature. */
final class Scram {
  /** Returns the replies, without their nonce, salt and signature. */
  static JsonNode logIn(Side side, Side.Route route, int version, JsonNode login) throws Exception {
    var client = new ScramSaslClient(ScramMechanism.forMechanismName(login.get("mechanism").asText()), callbacks -> {
      for (Callback callback : callbacks) {
        if (callback instanceof NameCallback name) name.setName(side.masks.realName(login.get("user").asText()));
        if (callback instanceof PasswordCallback secret) secret.setPassword(login.get("password").asText().toCharArray());
      }
    });
    ArrayNode replies = Messages.JSON.arrayNode();
    for (byte[] token = client.evaluateChallenge(new byte[0]); !client.isComplete(); ) {
      side.send(route, ApiMessageType.SASL_AUTHENTICATE, version,
                Messages.JSON.objectNode().put("authBytes", new String(token, UTF_8)));
      ObjectNode reply = (ObjectNode) side.receive(route);
      byte[] challenge = Messages.HEX.parseHex(reply.get("authBytes").asText());
      replies.add(reply.put("authBytes", new String(challenge, UTF_8).replaceAll("\\b([rsv])=[^,]+", "$1=")));
      if (reply.get("errorCode").asInt() != 0) break;
      token = client.evaluateChallenge(challenge);
    }
    return replies;
  }
}
