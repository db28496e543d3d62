import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;

/**
 * For each two lines of input, a reader's schema and a writer's, prints Apache Avro's verdict and
 * its own text of the writer's schema.
 */
public final class AvroVerdicts {
  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String reader; (reader = input.readLine()) != null; ) {
      System.out.println(verdict(reader, input.readLine()));
    }
  }

  private static String verdict(String readerText, String writerText) {
    Schema reader;
    Schema writer;
    try {
      reader = new Schema.Parser(NameValidator.STRICT_VALIDATOR).parse(readerText);
      writer = new Schema.Parser(NameValidator.STRICT_VALIDATOR).parse(writerText);
    } catch (RuntimeException refusal) {
      return "INVALID -";
    }
    return compare(reader, writer) + " " + writer;
  }

  private static String compare(Schema reader, Schema writer) {
    try {
      return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer).getType().name();
    } catch (RuntimeException aliasesFitSeveralFields) {
      return "INCOMPATIBLE";
    }
  }
}
