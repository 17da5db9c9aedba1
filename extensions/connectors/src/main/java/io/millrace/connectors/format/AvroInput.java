package io.millrace.connectors.format;

import static java.util.Objects.requireNonNull;

import io.millrace.connectors.internal.TimeCounts;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.ResolvingDecoder;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file. */
final class AvroInput<T> extends TypedInput<T> {
  private final SeekableByteChannel channel;
  private @Nullable DataFileReader<GenericRecord> reader;

  AvroInput(Path file, RowMapping<T> mapping, Options options) throws IOException {
    super(file, mapping, options);
    channel = Files.newByteChannel(file);
  }

  @Override
  void start(long rows) throws IOException {
    GenericDatumReader<GenericRecord> datums = new PlainDatums(budget);
    reader = new DataFileReader<>(new Input(), datums);
    Schema schema = reader.getSchema();
    if (schema.getType() != Schema.Type.RECORD) {
      throw new UnreadableFileException(file, "holds Avro values that are not records.");
    }
    match(schema.getFields().stream().map(Schema.Field::name).toList());
    List<Schema.Field> wanted = new ArrayList<>();
    for (int i = 0; i < fieldOf.length; i++) {
      if (fieldOf[i] >= 0) {
        Schema.Field field = schema.getFields().get(fieldOf[i]);
        refuseRecursion(field.schema(), new ArrayList<>());
        fieldOf[i] = wanted.size();
        wanted.add(new Schema.Field(field, field.schema()));
      }
    }
    datums.setExpected(
        Schema.createRecord(schema.getName(), null, schema.getNamespace(), false, wanted));
    checkBlockSizes(reader.previousSync());
    long left = rows;
    // Not the last block whole: only next() moves the mark that tells a cut file from a whole one.
    while (left > 0 && reader.hasNext() && reader.getBlockCount() < left) {
      left -= reader.getBlockCount();
      reader.nextBlock();
    }
    for (; left > 0; left--) {
      reader.next();
    }
  }

  @Override
  @Nullable Object @Nullable [] read() throws IOException {
    if (!hasNext(requireNonNull(reader))) {
      // The library takes a block that is cut short for the end.
      if (reader.previousSync() != channel.size()) {
        throw new EOFException();
      }
      return null;
    }
    GenericRecord record = reader.next();
    List<Schema.Field> fields = record.getSchema().getFields();
    @Nullable Object[] row = new Object[fields.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] = plain(record.get(i), fields.get(i).schema());
    }
    return row;
  }

  private static boolean hasNext(DataFileReader<?> reader) {
    try {
      return reader.hasNext();
    } catch (SystemLimitException e) {
      throw new RowBudget.Exceeded(
          "has a block that expands to over a quarter of the heap or 200 MiB (write smaller blocks)");
    }
  }

  /** The library makes room for as many bytes as a block claims, before it reads them. */
  private void checkBlockSizes(long firstBlock) throws IOException {
    long resume = channel.position();
    long size = channel.size();
    BinaryDecoder header =
        DecoderFactory.get().directBinaryDecoder(Channels.newInputStream(channel), null);
    for (long block = firstBlock; block + DataFileConstants.SYNC_SIZE < size; ) {
      channel.position(block);
      header.readLong();
      long bytes = header.readLong();
      if (bytes < 0 || bytes > size) {
        throw new EOFException();
      }
      block = channel.position() + bytes + DataFileConstants.SYNC_SIZE;
    }
    channel.position(resume);
  }

  private void refuseRecursion(Schema schema, List<String> enclosing) throws IOException {
    switch (schema.getType()) {
      case ARRAY -> refuseRecursion(schema.getElementType(), enclosing);
      case MAP -> refuseRecursion(schema.getValueType(), enclosing);
      case UNION -> {
        for (Schema branch : schema.getTypes()) {
          refuseRecursion(branch, enclosing);
        }
      }
      case RECORD -> {
        if (enclosing.contains(schema.getFullName())) {
          throw new UnreadableFileException(
              file, "has a record that contains itself, which no column can hold.");
        }
        enclosing.add(schema.getFullName());
        for (Schema.Field field : schema.getFields()) {
          refuseRecursion(field.schema(), enclosing);
        }
        enclosing.remove(enclosing.size() - 1);
      }
      default -> {}
    }
  }

  private static @Nullable Object plain(@Nullable Object value, Schema schema) {
    if (value == null) {
      return null;
    }
    LogicalType logical = schema.getLogicalType();
    return switch (schema.getType()) {
      case UNION ->
          plain(value, schema.getTypes().get(GenericData.get().resolveUnion(schema, value)));
      case STRING, ENUM ->
          value instanceof Utf8 text
              ? Values.textOrBytes(Arrays.copyOf(text.getBytes(), text.getByteLength()))
              : value.toString();
      case INT, LONG -> logical == null ? value : time((Number) value, logical.getName());
      case BYTES, FIXED -> {
        ByteBuffer buffer =
            value instanceof GenericFixed fixed
                ? ByteBuffer.wrap(fixed.bytes())
                : (ByteBuffer) value;
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        yield logical instanceof LogicalTypes.Decimal decimal
            ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
            : logical instanceof LogicalTypes.Uuid ? Values.uuid(bytes) : bytes;
      }
      case ARRAY ->
          ((List<?>) value)
              .stream().map(element -> plain(element, schema.getElementType())).toList();
      case RECORD -> {
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (Schema.Field field : schema.getFields()) {
          fields.put(field.name(), plain(((GenericRecord) value).get(field.pos()), field.schema()));
        }
        yield fields;
      }
      case MAP -> {
        Map<String, @Nullable Object> fields = new HashMap<>();
        ((Map<?, ?>) value)
            .forEach((key, each) -> fields.put(key.toString(), plain(each, schema.getValueType())));
        yield fields;
      }
      default -> value;
    };
  }

  private static Object time(Number count, String logical) {
    if (logical.equals("date")) {
      return LocalDate.ofEpochDay(count.longValue());
    }
    TimeUnit unit =
        logical.endsWith("-millis")
            ? TimeUnit.MILLISECONDS
            : logical.endsWith("-micros") ? TimeUnit.MICROSECONDS : TimeUnit.NANOSECONDS;
    Kind kind =
        logical.startsWith("time-")
            ? Kind.TIME
            : logical.startsWith("local-timestamp-") ? Kind.DATE_TIME : Kind.INSTANT;
    return logical.contains("time") ? TimeCounts.toTime(count.longValue(), unit, kind) : count;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  /** Never loads a class that a file's schema names, and ignores conversions set for the JVM. */
  private static final class PlainDatums extends GenericDatumReader<GenericRecord> {
    private final RowBudget budget;

    PlainDatums(RowBudget budget) {
      super(null, null, new GenericData().setFastReaderEnabled(false));
      this.budget = budget;
    }

    @Override
    public GenericRecord read(GenericRecord reuse, Decoder in) throws IOException {
      budget.startRow();
      return super.read(reuse, in);
    }

    @Override
    protected Object readWithoutConversion(Object old, Schema expected, ResolvingDecoder in)
        throws IOException {
      Object value = super.readWithoutConversion(old, expected, in);
      // A union's branch has been counted.
      if (expected.getType() != Schema.Type.UNION) {
        budget.addValues(1);
        budget.addBytes(
            value instanceof Utf8 text
                ? text.getByteLength()
                : value instanceof ByteBuffer bytes ? bytes.remaining() : 0);
      }
      return value;
    }

    @Override
    protected Class<?> findStringClass(Schema schema) {
      return CharSequence.class;
    }
  }

  private final class Input implements SeekableInput {
    @Override
    public void seek(long position) throws IOException {
      channel.position(position);
    }

    @Override
    public long tell() throws IOException {
      return channel.position();
    }

    @Override
    public long length() throws IOException {
      return channel.size();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      return channel.read(ByteBuffer.wrap(target, offset, length));
    }

    @Override
    public void close() {}
  }
}
