import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Turns Kafka's own message classes into JSON trees and back, by field name. Bytes are hex. */
final class Messages {
  static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  static final HexFormat HEX = HexFormat.of();

  private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
    @Override
    protected List<Field> computeValue(Class<?> type) {
      List<Field> fields = new ArrayList<>();
      for (Field field : type.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0) continue;
        field.setAccessible(true);
        fields.add(field);
      }
      return fields;
    }
  };

  static ApiMessageType api(String name) {
    for (ApiMessageType api : ApiMessageType.values()) {
      if (api.name.equals(name)) return api;
    }
    throw new IllegalArgumentException("there is no API " + name);
  }

  /** Fields that the version lacks are left out; a field that no version has is an error. */
  static ApiMessage request(ApiMessageType api, short version, JsonNode fields) throws Exception {
    Schema schema = api.requestSchemas()[version];
    return (ApiMessage) build(api.newRequest().getClass(), schema, fields);
  }

  static JsonNode toJson(Object value, Function<MemoryRecords, JsonNode> records) throws Exception {
    if (value == null) return JSON.nullNode();
    if (value instanceof Double number) return JSON.numberNode(number);
    if (value instanceof Number number) return JSON.numberNode(number.longValue());
    if (value instanceof Boolean flag) return JSON.booleanNode(flag);
    if (value instanceof String || value instanceof Uuid) return JSON.textNode(value.toString());
    if (value instanceof byte[] bytes) return JSON.textNode(HEX.formatHex(bytes));
    if (value instanceof ByteBuffer bytes) return JSON.textNode(hex(bytes));
    if (value instanceof MemoryRecords batches) return records.apply(batches);
    if (value instanceof Iterable<?> items) {
      ArrayNode list = JSON.arrayNode();
      for (Object item : items) list.add(toJson(item, records));
      return list;
    }
    ObjectNode object = JSON.objectNode();
    for (Field field : FIELDS.get(value.getClass())) {
      object.set(field.getName(), toJson(field.get(value), records));
    }
    return object;
  }

  static String hex(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return HEX.formatHex(bytes);
  }

  /** A field's name without its case or underscores, which differ from one codec to another. */
  static String plain(String name) {
    return name.replace("_", "").toLowerCase();
  }

  /** The fields that one version has, by plain name, each with its schema if it holds structs. */
  static Map<String, Schema> fieldsOf(Schema schema) {
    Map<String, Schema> fields = new HashMap<>();
    for (BoundField bound : schema.fields()) {
      var members = bound.def.type instanceof TaggedFields tagged
          ? tagged.fields().values() : List.of(bound.def);
      for (var member : members) {
        var type = member.type.arrayElementType().orElse(member.type);
        fields.put(plain(member.name), type instanceof Schema inner ? inner : null);
      }
    }
    return fields;
  }

  private static Object build(Type type, Schema schema, JsonNode json) throws Exception {
    if (json.isNull()) return null;
    if (type == String.class) return json.asText();
    if (type == boolean.class) return json.booleanValue();
    if (type == byte.class || type == Byte.class) return (byte) number(json);
    if (type == short.class) return (short) number(json);
    if (type == int.class || type == Integer.class) return (int) number(json);
    if (type == long.class || type == Long.class) return number(json);
    if (type == double.class) return json.doubleValue();
    if (type == Uuid.class) return Uuid.fromString(json.asText());
    if (type == byte[].class) return Payloads.bytes(json);
    if (type == BaseRecords.class) return Batches.build(json);
    if (type instanceof ParameterizedType list) return fill(new ArrayList<>(), list, schema, json);

    Class<?> struct = (Class<?>) type;
    Object built = struct.getConstructor().newInstance();
    if (built instanceof Collection<?> keyed) {
      return fill(keyed, (ParameterizedType) struct.getGenericSuperclass(), schema, json);
    }
    Map<String, Schema> present = fieldsOf(schema);
    for (var given : json.properties()) {
      Field field = struct.getDeclaredField(given.getKey());
      String name = plain(given.getKey());
      if (!present.containsKey(name)) continue;
      field.setAccessible(true);
      field.set(built, build(field.getGenericType(), present.get(name), given.getValue()));
    }
    return built;
  }

  @SuppressWarnings("unchecked")
  private static Object fill(Collection<?> list, ParameterizedType type, Schema schema, JsonNode json)
      throws Exception {
    if (!json.isArray()) throw new IllegalArgumentException("expected a list, found " + json);
    for (JsonNode item : json) {
      ((Collection<Object>) list).add(build(type.getActualTypeArguments()[0], schema, item));
    }
    return list;
  }

  private static long number(JsonNode json) {
    if (!json.isIntegralNumber()) throw new IllegalArgumentException("expected a number: " + json);
    return json.longValue();
  }
}
