package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.ListIterator;
import org.jspecify.annotations.Nullable;

/**
 * Values in memory, as a bounded source. It is exactly once as long as every instance, at every
 * start, is given the same values in the same order.
 *
 * <pre>{@code
 * topology.stream(Source.from("words", CollectionSource.of(List.of("a", "b"), Codec.string())));
 * }</pre>
 */
public final class CollectionSource<K, V> implements SourceConnector<KeyValue<K, V>, K, V> {
  private static final int BYTES_PER_VALUE = 16;

  private final List<KeyValue<K, V>> records;
  private final Codec<K> keys;
  private final Codec<V> values;

  private CollectionSource(List<KeyValue<K, V>> records, Codec<K> keys, Codec<V> values) {
    this.records = records;
    this.keys = requireNonNull(keys, "keys");
    this.values = requireNonNull(values, "values");
  }

  /** Values without keys, which one task reads in order. */
  @SuppressWarnings("NullAway")
  public static <V> CollectionSource<String, V> of(Collection<? extends V> values, Codec<V> codec) {
    return new CollectionSource<>(
        values.stream().map(value -> new KeyValue<String, V>(null, value)).toList(),
        Codec.string(),
        codec);
  }

  /** Records with keys. In a table, a null value deletes its key's row. */
  public static <K, V> CollectionSource<K, V> keyed(
      Collection<KeyValue<K, V>> records, Codec<K> keys, Codec<V> values) {
    return new CollectionSource<>(List.copyOf(records), keys, values);
  }

  @Override
  public String description() {
    return records.size() + " records in memory";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  public List<Split> splits() {
    return List.of(new Split("all", String.valueOf(records.size())));
  }

  @Override
  public SplitReader<KeyValue<K, V>> open(Split split, Split.Position after, InstantSource clock) {
    ListIterator<KeyValue<K, V>> rest = records.listIterator((int) after.number());
    return batch -> {
      while (rest.hasNext() && !batch.isFull()) {
        batch.add(rest.next(), BYTES_PER_VALUE, rest.nextIndex(), 0);
      }
      return rest.hasNext() ? SplitReader.Next.MORE : SplitReader.Next.END;
    };
  }

  @Override
  public Codec<K> keyCodec() {
    return keys;
  }

  @Override
  public Codec<V> valueCodec() {
    return values;
  }

  @Override
  public @Nullable K key(KeyValue<K, V> record) {
    return record.key() == null ? null : keys.copy(record.key());
  }

  /** A copy, since user code may change it and a replay must find it as it was. */
  @Override
  public @Nullable V value(KeyValue<K, V> record) {
    return record.value() == null ? null : values.copy(record.value());
  }
}
