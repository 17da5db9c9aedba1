package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Cursor;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Batch;
import io.millrace.state.internal.backend.MemoryStorage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** An operator's committed state, as its changelog holds it. */
public final class LoggedState {
  /** These keep each key's state as it is, in the map of this number. */
  private static final Set<String> ONE_VALUE_PER_KEY =
      Set.of("aggregate", "count", "reduce", "updateStateByKey");

  private static final int ROWS = 1;

  private LoggedState() {}

  /** Each key's state. */
  public static <K, S> Map<K, S> rows(OperatorNode<?, ?> operator, List<LogRecord> changelog) {
    if (!ONE_VALUE_PER_KEY.contains(operator.spec().kind())) {
      throw new IllegalArgumentException(
          "%s does not keep one value for each key, as %s do. Read its output, or stateBytes(...)"
              .formatted(operator.label(), new TreeSet<>(ONE_VALUE_PER_KEY)));
    }
    @SuppressWarnings("unchecked")
    Codec<K> keys = (Codec<K>) operator.inputs().get(0).keyCodec();
    @SuppressWarnings("unchecked")
    Codec<S> states = (Codec<S>) operator.spec().stored().get(0);
    Replica replica = new Replica(operator.name());
    Batch batch = new Batch();
    changelog.forEach(
        record -> replica.replay(requireNonNull(record.key()), record.value(), batch));
    Map<K, S> rows = new LinkedHashMap<>();
    try (Backend backend = requireNonNull(new MemoryStorage("view").open(0))) {
      backend.write(batch);
      Store store = new Store(operator.name(), backend, new Cache(Long.MAX_VALUE));
      Cursor<S> cursor = store.map(ROWS, states).scan(Key.of(new byte[0]), null);
      while (cursor.next()) {
        rows.put(keys.decode(cursor.key().bytes()), cursor.value());
      }
    }
    return rows;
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
