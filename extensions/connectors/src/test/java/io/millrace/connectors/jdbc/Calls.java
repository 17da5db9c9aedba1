package io.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Calls readers and writers as the engine does. */
final class Calls {
  /** What a split's readers have stored. */
  static final class Memory {
    byte[] memo;
    final TreeMap<Long, byte[]> pages = new TreeMap<>();
  }

  private Calls() {}

  static <K, V> SinkWriter<K, V> open(SinkConnector<K, V> sink, long position) throws IOException {
    SinkWriter<K, V> writer =
        sink.open(
            new SinkConnector.Context(
                "app", "db", 0, "s", position, false, InstantSource.system()));
    writer.storedPosition();
    return writer;
  }

  static <K, V> void store(SinkWriter<K, V> writer, long from, K key, V value) throws IOException {
    writer.write(
        new SinkBatch<>(
            List.of(new SinkBatch.Entry<>(key, value, 0)),
            from,
            from + 1,
            0,
            SinkBatch.End.COMMIT));
    writer.prepare();
  }

  static <T> SplitReader.Next readInto(List<T> rows, SplitReader<T> reader) throws IOException {
    return readInto(rows, reader, new Memory());
  }

  static <T> SplitReader.Next readInto(List<T> rows, SplitReader<T> reader, Memory memory)
      throws IOException {
    List<Long> wanted = new ArrayList<>();
    SplitReader.Next next =
        reader.read(
            new SourceBatch<>() {
              @Override
              public void remember(byte[] memo) {
                memory.memo = memo;
              }

              @Override
              public void rememberPage(long number, byte[] page) {
                memory.pages.compute(number, (unused, old) -> page);
              }

              @Override
              public void askForPage(long from) {
                wanted.add(from);
              }

              @Override
              public void add(T row, int bytes, long number, long mark) {
                rows.add(row);
              }

              @Override
              public void addBad(String why, byte[] original, long number, long mark) {
                throw new AssertionError(why);
              }

              @Override
              public boolean isFull() {
                return false;
              }
            });
    for (long from : wanted) {
      reader.recallPage(memory.pages.tailMap(from).values().stream().findFirst().orElse(null));
    }
    return wanted.isEmpty() ? next : SplitReader.Next.MORE;
  }

  static <T> SplitReader<T> reader(JdbcSource<T> source) {
    return reader(source, Split.Position.START);
  }

  static <T> SplitReader<T> reader(JdbcSource<T> source, Split.Position after) {
    return source.open(source.splits().get(0), after, InstantSource.system());
  }

  /** Reads until it has caught up. */
  static <T> List<T> rest(SplitReader<T> reader) throws IOException {
    return rest(reader, new Memory());
  }

  static <T> List<T> rest(SplitReader<T> reader, Memory memory) throws IOException {
    List<T> rows = new ArrayList<>();
    SplitReader.Next next;
    do {
      next = readInto(rows, reader, memory);
    } while (next == SplitReader.Next.MORE && !Thread.currentThread().isInterrupted());
    return rows;
  }

  static void assertFatal(ThrowingCallable call, String cause) {
    assertThatThrownBy(call)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret")
        .hasNoCause()
        .isInstanceOfSatisfying(
            ConnectorException.class, e -> assertThat(e.isRetriable()).isFalse());
  }
}
