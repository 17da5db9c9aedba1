package io.millrace.connect;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.connect.internal.SourceSpec.Connected;
import io.millrace.connect.internal.Specs;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Kafka topics or a connector to read, and how. Immutable: each option returns a new source.
 *
 * <pre>{@code
 * Source.kafka("orders", Codec.string(), Codec.json(Order.class))
 *     .eventTime(Order::time, Duration.ofSeconds(10))
 * }</pre>
 */
public final class Source<K, V> {
  private static final Duration MAX_DELAY = Duration.ofDays(365_000);

  static {
    Specs.readSourcesWith(Source::spec);
  }

  private final List<String> topics;
  private final @Nullable Pattern pattern;
  private final Codec<V> valueCodec;

  // Set only on a fresh copy, before it is returned.
  private Codec<K> keyCodec;
  private @Nullable Connected<K, V> connected;
  private Set<Integer> partitions = Set.of();
  private StartAt startAt = StartAt.earliest();
  private @Nullable Function<? super V, Instant> timeOf;
  private @Nullable Duration delay;
  private boolean advanceWhenQuiet;
  private boolean alreadyPartitioned;

  private Source(
      List<String> topics, @Nullable Pattern pattern, Codec<K> keyCodec, Codec<V> valueCodec) {
    this.topics = topics;
    this.pattern = pattern;
    this.keyCodec = requireNonNull(keyCodec, "keyCodec");
    this.valueCodec = requireNonNull(valueCodec, "valueCodec");
  }

  public static <K, V> Source<K, V> kafka(String topic, Codec<K> keyCodec, Codec<V> valueCodec) {
    return kafka(List.of(topic), keyCodec, valueCodec);
  }

  public static <K, V> Source<K, V> kafka(
      Collection<String> topics, Codec<K> keyCodec, Codec<V> valueCodec) {
    if (topics.isEmpty()) {
      throw new IllegalArgumentException("A source needs at least one topic");
    }
    return new Source<>(List.copyOf(new TreeSet<>(topics)), null, keyCodec, valueCodec);
  }

  /**
   * All topics whose whole name matches, also those created later, but for the application's own.
   */
  public static <K, V> Source<K, V> kafka(Pattern topics, Codec<K> keyCodec, Codec<V> valueCodec) {
    return new Source<>(List.of(), requireNonNull(topics), keyCodec, valueCodec);
  }

  /**
   * What a connector reads. Each split has a watermark of its own, as a partition has, and the time
   * of reading stands for the Kafka timestamp.
   *
   * @param name names the state that holds its positions, as a stateful operator's name does
   */
  public static <K, V> Source<K, V> from(String name, SourceConnector<?, K, V> connector) {
    return connect(new Connected<>(name, connector, null), connector.keyCodec());
  }

  /** The same, keyed by a part of each value, as a table needs. */
  public static <K, V> Source<K, V> from(
      String name,
      SourceConnector<?, ?, V> connector,
      Function<? super V, ? extends K> keyOf,
      Codec<K> keyCodec) {
    return connect(new Connected<>(name, connector, requireNonNull(keyOf, "keyOf")), keyCodec);
  }

  private static <K, V> Source<K, V> connect(Connected<K, V> connected, Codec<K> keyCodec) {
    requireNonNull(connected.name(), "name");
    Source<K, V> source =
        new Source<>(List.of(), null, keyCodec, connected.connector().valueCodec());
    source.connected = connected;
    return source;
  }

  /** Reads only these partitions of each topic. */
  public Source<K, V> partitions(int... numbers) {
    if (numbers.length == 0 || IntStream.of(numbers).anyMatch(number -> number < 0)) {
      throw new IllegalArgumentException(
          "Give one or more partition numbers, from 0 up, not " + Arrays.toString(numbers));
    }
    return with(
        copy ->
            copy.partitions =
                IntStream.of(numbers).boxed().collect(Collectors.toUnmodifiableSet()));
  }

  public Source<K, V> startAt(StartAt start) {
    return with(copy -> copy.startAt = requireNonNull(start));
  }

  /**
   * Takes event time from the Kafka timestamp. Within a partition it may be this far out of order.
   */
  public Source<K, V> eventTime(Duration delay) {
    return timed(null, delay);
  }

  /** Takes event time from the value. Within a partition it may be this far out of order. */
  public Source<K, V> eventTime(Function<? super V, Instant> timeOf, Duration delay) {
    return timed(requireNonNull(timeOf), delay);
  }

  /**
   * Lets the wall clock move the watermark once the whole source has been silent for the idle
   * timeout. Last windows then close, but a producer that was only down will find its records late.
   */
  public Source<K, V> advanceWhenQuiet() {
    return with(copy -> copy.advanceWhenQuiet = true);
  }

  /**
   * Claims that each key is where Kafka's default partitioner puts it, in as many partitions as the
   * application's width. Keyed operators then need no exchange, and tasks never wait for each
   * other. A record that breaks the claim stops the application.
   */
  public Source<K, V> alreadyPartitioned() {
    return with(copy -> copy.alreadyPartitioned = true);
  }

  /** The same source, with another codec for its keys. */
  public Source<K, V> withKeyCodec(Codec<K> keys) {
    return with(copy -> copy.keyCodec = requireNonNull(keys, "keys"));
  }

  public Codec<K> keyCodec() {
    return keyCodec;
  }

  /** Whether it ends by itself, as only a connector can. */
  public boolean isBounded() {
    return connected != null && connected.connector().isBounded();
  }

  public boolean isAlreadyPartitioned() {
    return alreadyPartitioned;
  }

  private SourceSpec<K, V> spec() {
    return new SourceSpec<>(
        topics,
        pattern,
        connected,
        partitions,
        keyCodec,
        valueCodec,
        startAt,
        timeOf,
        delay,
        advanceWhenQuiet,
        alreadyPartitioned);
  }

  private Source<K, V> timed(@Nullable Function<? super V, Instant> timeOf, Duration delay) {
    if (delay.isNegative() || delay.compareTo(MAX_DELAY) > 0) {
      throw new IllegalArgumentException(
          "The delay must be between zero and 1,000 years, not " + delay);
    }
    return with(
        copy -> {
          copy.timeOf = timeOf;
          copy.delay = delay;
        });
  }

  private Source<K, V> with(Consumer<Source<K, V>> change) {
    Source<K, V> copy = new Source<>(topics, pattern, keyCodec, valueCodec);
    copy.connected = connected;
    copy.partitions = partitions;
    copy.startAt = startAt;
    copy.timeOf = timeOf;
    copy.delay = delay;
    copy.advanceWhenQuiet = advanceWhenQuiet;
    copy.alreadyPartitioned = alreadyPartitioned;
    change.accept(copy);
    return copy;
  }
}
