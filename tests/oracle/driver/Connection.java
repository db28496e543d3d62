import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;

/** One socket to one node, spoken through Kafka's own codec, with one request at a time. */
final class Connection implements AutoCloseable {
  /** What stands in for a reply when there is none. */
  static final JsonNode CLOSED = Messages.JSON.textNode("closed");
  static final JsonNode PARKED = Messages.JSON.textNode("parked");
  static final JsonNode SILENT = Messages.JSON.textNode("silent");

  private final Socket socket;
  private final DataInputStream input;
  private final String clientId;
  private int correlationId;
  private ApiMessageType api;
  private short replyVersion;

  Connection(int port, String clientId) throws IOException {
    this.clientId = clientId;
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Waiting.LIMIT.toMillis());
    input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  JsonNode call(ApiMessageType api, int version, JsonNode fields) throws Exception {
    send(api, version, fields);
    return receive();
  }

  /** A version that Kafka's codec lacks goes out with the body of the nearest one that it has. */
  void send(ApiMessageType api, int version, JsonNode fields) throws Exception {
    short known = (short) Math.max(api.lowestSupportedVersion(),
                                   Math.min(version, api.highestSupportedVersion(true)));
    this.api = api;
    replyVersion = version > known && api == ApiMessageType.API_VERSIONS ? 0 : known;
    var header = new RequestHeaderData().setRequestApiKey(api.apiKey())
        .setRequestApiVersion((short) version).setCorrelationId(++correlationId).setClientId(clientId);
    ByteBuffer head = MessageUtil.toByteBufferAccessor(header, api.requestHeaderVersion(known)).buffer();
    ByteBuffer body = MessageUtil.toByteBufferAccessor(Messages.request(api, known, fields), known).buffer();
    int size = head.remaining() + body.remaining();
    try {
      socket.getOutputStream().write(ByteBuffer.allocate(4 + size).putInt(size).put(head).put(body).array());
    } catch (SocketException closedByBroker) {
      socket.close();
    }
  }

  JsonNode receive() throws Exception {
    byte[] frame;
    try {
      frame = new byte[input.readInt()];
      input.readFully(frame);
    } catch (EOFException | SocketException closedByBroker) {
      socket.close();
      return CLOSED;
    }
    var bytes = new ByteBufferAccessor(ByteBuffer.wrap(frame));
    var header = new ResponseHeaderData(bytes, api.responseHeaderVersion(replyVersion));
    if (header.correlationId() != correlationId) throw new IOException("the reply is to another request");
    ApiMessage reply = api.newResponse();
    reply.read(bytes, replyVersion);
    if (bytes.remaining() > 0) throw new IOException("bytes are left after the reply");
    return Messages.toJson(reply, Batches::describe);
  }

  /** A round trip that changes nothing. Tells whether the broker still listens. */
  boolean ping() throws Exception {
    return call(ApiMessageType.METADATA, 1, Script.parse("topics: []")) != CLOSED;
  }

  boolean hasReply() throws IOException {
    return input.available() > 0;
  }

  boolean isClosed() {
    return socket.isClosed();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
