import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * Reads what print_messages.cpp prints. Kafka's codec must find the same fields, under the same names
 * and with the same values, and must write them back to the same bytes.
 */
final class CodecCheck {
  private final ObjectMapper json = new ObjectMapper();
  private final Set<String> problems = new TreeSet<>();

  /** Returns the number of messages. */
  static int run(Path printer, Findings findings) throws Exception {
    var check = new CodecCheck();
    Process process = new ProcessBuilder(printer.toString()).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    int messages = 0;
    try (var lines = process.inputReader()) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] words = line.split(" ", 5);
        ByteBuffer bytes = ByteBuffer.wrap(Messages.HEX.parseHex(words[3]));
        if (words[0].equals("batch")) {
          check.batch(words[1], Integer.parseInt(words[2]), bytes);
        } else {
          check.message(words[0], ApiMessageType.fromApiKey(Short.parseShort(words[1])), Short.parseShort(words[2]), bytes, words[4]);
          ++messages;
        }
      }
    }
    if (process.waitFor() != 0 || messages == 0) findings.fail(printer + " failed");
    check.problems.forEach(problem -> findings.fail("codec: " + problem));
    return messages;
  }

  private void batch(String codec, int count, ByteBuffer bytes) {
    JsonNode batch = Batches.describe(MemoryRecords.readableRecords(bytes)).path(0);
    boolean same = batch.path("codec").asText().equals(codec) && batch.path("records").size() == count
        && batch.path("records").valueStream().allMatch(record ->
            record.get("value").asText().equals(Messages.HEX.formatHex(record.get("offset").asText().getBytes())));
    if (!same) problems.add("Kafka reads other records from our " + codec + " batch");
  }

  private void message(String kind, ApiMessageType api, short version, ByteBuffer bytes, String ours) throws Exception {
    String place = api.name + " v" + version + " " + kind;
    boolean isRequest = kind.equals("request");
    var input = new ByteBufferAccessor(bytes);
    if (isRequest) new RequestHeaderData(input, api.requestHeaderVersion(version));
    else new ResponseHeaderData(input, api.responseHeaderVersion(version));
    ByteBuffer body = bytes.slice();
    ApiMessage message = isRequest ? api.newRequest() : api.newResponse();
    message.read(input, version);
    if (!MessageUtil.toByteBufferAccessor(message, version).buffer().equals(body)) {
      problems.add(place + ": Kafka writes other bytes");
    }
    JsonNode theirs = Messages.toJson(message, records -> Messages.JSON.textNode(Messages.hex(records.buffer())));
    compare(place, (isRequest ? api.requestSchemas() : api.responseSchemas())[version], theirs, json.readTree(ours));
  }

  private void compare(String place, Schema schema, JsonNode theirs, JsonNode ours) {
    if (theirs.isObject() && ours.isObject()) {
      Map<String, Schema> fields = Messages.fieldsOf(schema);
      Map<String, JsonNode> left = byPlainName(theirs);
      Map<String, JsonNode> right = byPlainName(ours);
      if (!right.keySet().equals(fields.keySet())) {
        problems.add(place + ": Kafka has " + new TreeSet<>(fields.keySet()) + ", we have " + new TreeSet<>(right.keySet()));
        return;
      }
      fields.forEach((name, inner) -> compare(place + "." + name, inner, left.get(name), right.get(name)));
    } else if (theirs.isArray() && ours.isArray() && theirs.size() == ours.size()) {
      for (int index = 0; index < ours.size(); ++index) compare(place, schema, theirs.get(index), ours.get(index));
    } else if (!theirs.toString().equals(ours.toString())) {
      problems.add(place + ": the values differ");
    }
  }

  private static Map<String, JsonNode> byPlainName(JsonNode object) {
    Map<String, JsonNode> fields = new HashMap<>();
    object.properties().forEach(field -> fields.put(Messages.plain(field.getKey()), field.getValue()));
    return fields;
  }
}
