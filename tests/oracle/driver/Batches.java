import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.ByteBuffer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Crc32C;

/** Builds the batch that a script describes, and spells out the batches of a reply. */
final class Batches {
  private static final int CRC_AT = 17;
  private static final int ATTRIBUTES_AT = 21;

  static MemoryRecords build(JsonNode spec) {
    byte magic = (byte) spec.get("magic").asInt();
    MemoryRecordsBuilder builder = MemoryRecords.builder(
        ByteBuffer.allocate(256), magic, Compression.of(spec.get("codec").asText()).build(),
        TimestampType.CREATE_TIME, spec.get("baseOffset").asLong(), RecordBatch.NO_TIMESTAMP,
        spec.get("producerId").asLong(), (short) spec.get("producerEpoch").asInt(),
        spec.get("sequence").asInt(), spec.get("transactional").asBoolean(),
        RecordBatch.NO_PARTITION_LEADER_EPOCH);
    Header[] headers = magic < 2 ? Record.EMPTY_HEADERS : new Header[] {
        new RecordHeader("trace", "1".getBytes(UTF_8)), new RecordHeader("none", (byte[]) null)};
    for (JsonNode time : spec.get("times")) {
      builder.append(time.asLong(), bytes(spec.get("key")), bytes(spec.get("value")), headers);
    }
    ByteBuffer batch = builder.build().buffer();
    return MemoryRecords.readableRecords(damaged(batch, spec.get("damage").asText()));
  }

  /** Reading checks each batch's CRC. A batch cut short by a byte limit is dropped, as clients do. */
  static JsonNode describe(MemoryRecords records) {
    ArrayNode batches = Messages.JSON.arrayNode();
    for (RecordBatch batch : records.batches()) {
      batch.ensureValid();
      ObjectNode entry = batches.addObject()
          .put("baseOffset", batch.baseOffset()).put("lastOffset", batch.lastOffset())
          .put("leaderEpoch", (long) batch.partitionLeaderEpoch())
          .put("codec", batch.compressionType().name).put("timestampType", batch.timestampType().name)
          .put("maxTimestamp", batch.maxTimestamp()).put("producerId", batch.producerId())
          .put("producerEpoch", (long) batch.producerEpoch())
          .put("sequence", (long) batch.baseSequence())
          .put("transactional", batch.isTransactional()).put("control", batch.isControlBatch());
      ArrayNode list = entry.putArray("records");
      for (Record record : batch) {
        ArrayNode headers = list.addObject()
            .put("offset", record.offset()).put("timestamp", record.timestamp())
            .put("key", record.hasKey() ? Messages.hex(record.key()) : null)
            .put("value", record.hasValue() ? Messages.hex(record.value()) : null)
            .putArray("headers");
        for (Header header : record.headers()) {
          byte[] value = header.value();
          headers.add(header.key() + (value == null ? "" : "=" + Messages.HEX.formatHex(value)));
        }
      }
    }
    return batches;
  }

  private static byte[] bytes(JsonNode text) {
    return text.isNull() ? null : text.asText().getBytes(UTF_8);
  }

  private static ByteBuffer damaged(ByteBuffer batch, String damage) {
    int size = batch.limit();
    return switch (damage) {
      case "none" -> batch;
      case "crc" -> batch.putInt(CRC_AT, ~batch.getInt(CRC_AT));
      case "cut" -> batch.limit(size - 1);
      case "stub" -> batch.limit(10);
      case "empty" -> batch.limit(0);
      case "twice" -> ByteBuffer.allocate(2 * size).put(batch.duplicate()).put(batch).flip();
      case "length" -> batch.putInt(8, 5);
      case "magic" -> batch.put(16, (byte) 3);
      case "control" -> resealed(batch.putShort(ATTRIBUTES_AT, (short) 0x20));
      case "appendTime" -> resealed(batch.putShort(ATTRIBUTES_AT, (short) 0x08));
      case "codec" -> resealed(batch.putShort(ATTRIBUTES_AT, (short) 7));
      case "lastOffset" -> resealed(batch.putInt(23, 7));
      case "maxTimestamp" -> resealed(batch.putLong(35, 5));
      case "sequence" -> resealed(batch.putInt(53, -1));
      case "count" -> resealed(batch.putInt(57, 7));
      case "noRecords" -> resealed(batch.putInt(57, 0));
      case "missingRecords" -> resealed(batch.putInt(23, 6).putInt(57, 7));
      default -> throw new IllegalArgumentException("there is no damage called " + damage);
    };
  }

  private static ByteBuffer resealed(ByteBuffer batch) {
    long crc = Crc32C.compute(batch, ATTRIBUTES_AT, batch.limit() - ATTRIBUTES_AT);
    return batch.putInt(CRC_AT, (int) crc);
  }
}
