import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.ApiMessageType;

/** The users of setup acls. Each script has its own, so that its ACLs and quotas disturb no other. */
final class Principals {
  private static final Map<String, String> SETTINGS = Map.of(
      "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
      "super.users", "User:ANONYMOUS; User:root");

  private final List<String> users = new ArrayList<>(List.of("root"));

  Principals(List<Script> scripts) {
    for (Script script : scripts) users.add(script.prefix() + "p");
  }

  Map<String, String> kafkaSettings() {
    var settings = new HashMap<>(SETTINGS);
    settings.put("listener.name.sasl_plaintext.plain.sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required "
            + users.stream().map("user_%s=\"secret\""::formatted).collect(Collectors.joining(" ")) + ";");
    return settings;
  }

  List<String> ourOptions() {
    List<String> options = new ArrayList<>();
    SETTINGS.forEach((name, value) -> options.addAll(List.of("--config", name + "=" + value)));
    for (String user : users) options.addAll(List.of("--user", user + ":secret"));
    return options;
  }

  static void logIn(Connection connection, String client, Masks masks) throws Exception {
    String user = client.equals("root") || client.equals("observer") ? "root" : masks.realName("$p");
    connection.call(ApiMessageType.SASL_HANDSHAKE, 1, Script.parse("mechanism: PLAIN"));
    var reply = connection.call(ApiMessageType.SASL_AUTHENTICATE, 2,
                                Messages.JSON.objectNode().put("authBytes", "\0" + user + "\0secret"));
    if (!Replies.errors(reply).isEmpty()) throw new IOException(user + " cannot log in: " + reply);
  }
}
