package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.query.Queries;
import io.millrace.state.Codec;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.ImageCursor;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Overlay;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** An operator's committed state, as its changelog holds it. */
public final class LoggedState {

  private LoggedState() {}

  /** Each key's row, as a query would give it. */
  public static <K, V> Map<K, V> rows(
      OperatorNode<?, ?> operator, List<LogRecord> changelog, LongSupplier nowMillis) {
    Readout.Rows<V> readout = Queries.rows(operator, Readout.ONLY);
    @SuppressWarnings("unchecked")
    Codec<K> keys = (Codec<K>) operator.inputs().get(0).keyCodec();
    Image image = image(operator.name(), changelog);
    Map<K, V> rows = new LinkedHashMap<>();
    ImageCursor scan = image.scan(readout.map(), Key.EMPTY, null);
    while (scan.next()) {
      V row = readout.row(image, Key.of(scan.key()), scan.value(), nowMillis);
      if (row != null) {
        rows.put(keys.decode(scan.key()), row);
      }
    }
    return rows;
  }

  private static Image image(String operator, List<LogRecord> changelog) {
    Replica replica = new Replica(operator);
    StateBatch batch = new StateBatch();
    changelog.forEach(
        record -> replica.replay(requireNonNull(record.key()), record.value(), batch));
    Backend backend = requireNonNull(new MemoryStorage("view").open(0));
    backend.write(batch);
    Overlay overlay = new Overlay(operator, backend);
    overlay.open(List.of());
    return requireNonNull(overlay.image());
  }

  /** The size of the keys and values that compaction would leave. */
  public static long bytes(List<LogRecord> changelog) {
    record Slot(Partition partition, Key key) {}
    Map<Slot, Long> sizes = new HashMap<>();
    for (LogRecord record : changelog) {
      byte[] key = requireNonNull(record.key());
      byte[] value = record.value();
      sizes.put(
          new Slot(record.partition(), Key.of(key)),
          value == null ? 0 : (long) key.length + value.length);
    }
    return sizes.values().stream().mapToLong(Long::longValue).sum();
  }
}
