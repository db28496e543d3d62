import au.com.dius.pact.consumer.MessagePactBuilder;
import au.com.dius.pact.consumer.dsl.PactDslJsonBody;
import au.com.dius.pact.core.matchers.JsonContentMatcher;
import au.com.dius.pact.core.matchers.MatchingContext;
import au.com.dius.pact.core.model.OptionalBody;
import au.com.dius.pact.core.model.Pact;
import au.com.dius.pact.core.model.PactSpecVersion;
import au.com.dius.pact.core.model.messaging.Message;
import au.com.dius.pact.core.support.json.JsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * Writes pacts with pact-jvm's builder into the folder that is named. Then reads pairs of lines, an
 * interaction and a JSON payload, and prints pact-jvm's verdict on each.
 */
public final class Jvm {
  private Jvm() {}

  public static void main(String[] arguments) throws IOException {
    write(arguments[0], PactSpecVersion.V3, "application/json");
    write(arguments[0], PactSpecVersion.V4, "application/json");
    write(arguments[0] + "/framed", PactSpecVersion.V3, "application/vnd.schemaregistry.v1+json");
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      System.out.println(verdict(line, input.readLine()));
      System.out.flush();
    }
  }

  private static String verdict(String interaction, String payload) {
    try {
      Message expected = Message.fromJson(JsonParser.parseString(interaction).asObject());
      var context = new MatchingContext(expected.getMatchingRules().rulesForCategory("body"), true);
      var actual = OptionalBody.body(payload.getBytes(StandardCharsets.UTF_8));
      var result = JsonContentMatcher.INSTANCE.matchBody(expected.getContents(), actual, context);
      return String.valueOf(result.matchedOk());
    } catch (RuntimeException error) {
      return "null";
    }
  }

  private static void write(String folder, PactSpecVersion version, String type) {
    var body = new PactDslJsonBody();
    body.uuid("id").id("serial").hexValue("hash").ipAddress("from").booleanType("paid");
    body.decimalType("amount", new java.math.BigDecimal("4.50")).integerType("count");
    body.date("day").time("time").datetime("at").nullValue("note");
    body.datetime("zoned", "yyyy-MM-dd'T'HH:mm:ss.SSSZ");
    body.stringMatcher("e-mail", "[\\w-.]+@\\p{Alpha}+", "a.b@shop").stringType("first name");
    body.includesStr("sku", "A")
        .minArrayLike("lines", 1)
        .integerType("count")
        .closeObject()
        .closeArray();
    body.object("fees").eachKeyLike("card").numberType("cents").closeObject().closeObject();
    if (version == PactSpecVersion.V4) {
      body.unorderedArray("tags").string("new").string("sale").closeArray();
    }
    Pact pact =
        new MessagePactBuilder(version)
            .consumer(version.name())
            .hasPactWith("till")
            .given("a card was charged", Map.of("cents", 1250))
            .expectsToReceive("a sale")
            .withMetadata(Map.of("contentType", type))
            .withContent(body)
            .toPact();
    pact.write(folder, version);
  }
}
