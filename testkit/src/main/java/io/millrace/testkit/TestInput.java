package io.millrace.testkit;

import io.millrace.internal.context.TopicCodec;
import io.millrace.process.Header;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a topic. Nothing is processed until the test asks for a result, so records that are
 * sent together are processed together.
 *
 * <pre>{@code
 * orders.send("o1", first).send("o2", second, noon);
 * orders.partition(2).header("trace", "t-17").send("o3", third);
 * }</pre>
 */
public final class TestInput<K, V> {
  private final TestDriver driver;
  private final String topic;
  private final TopicCodec<K> keys;
  private final TopicCodec<V> values;
  private final int partition;
  private final List<Header> headers;

  TestInput(
      TestDriver driver,
      String topic,
      TopicCodec<K> keys,
      TopicCodec<V> values,
      int partition,
      List<Header> headers) {
    this.driver = driver;
    this.topic = topic;
    this.keys = keys;
    this.values = values;
    this.partition = partition;
    this.headers = headers;
  }

  /** An input that writes to this partition, instead of the key's. */
  public TestInput<K, V> partition(int number) {
    int count = driver.topics.partitions(topic);
    if (number < 0 || number >= count) {
      throw new IllegalArgumentException(
          "'%s' has the partitions 0 to %d, and no %d".formatted(topic, count - 1, number));
    }
    return new TestInput<>(driver, topic, keys, values, number, headers);
  }

  /** An input that adds this header to each record. */
  public TestInput<K, V> header(Header header) {
    List<Header> more = Stream.concat(headers.stream(), Stream.of(header)).toList();
    return new TestInput<>(driver, topic, keys, values, partition, more);
  }

  /** The same, for a header of UTF-8 text. */
  public TestInput<K, V> header(String name, String text) {
    return header(Header.of(name, text));
  }

  /** Sends a record with the driver's clock as its timestamp. A null value is a tombstone. */
  public TestInput<K, V> send(@Nullable K key, @Nullable V value) {
    return send(key, value, driver.now());
  }

  /** Sends a record with this Kafka timestamp. */
  public TestInput<K, V> send(@Nullable K key, @Nullable V value, Instant timestamp) {
    List<Header> all = new ArrayList<>(headers);
    return produce(keys.encode(topic, all, key), values.encode(topic, all, value), timestamp, all);
  }

  /** Sends bytes as they are, which need not be ones that the codecs can read. */
  public TestInput<K, V> sendBytes(byte @Nullable [] key, byte @Nullable [] value) {
    return sendBytes(key, value, driver.now());
  }

  /** The same, with this Kafka timestamp. */
  public TestInput<K, V> sendBytes(
      byte @Nullable [] key, byte @Nullable [] value, Instant timestamp) {
    return produce(key, value, timestamp, headers);
  }

  private TestInput<K, V> produce(
      byte @Nullable [] key, byte @Nullable [] value, Instant timestamp, List<Header> all) {
    if (timestamp.isBefore(Instant.EPOCH)) {
      throw new IllegalArgumentException("Kafka takes no timestamp before 1970: " + timestamp);
    }
    driver.produce(topic, partition, timestamp.toEpochMilli(), copy(key), copy(value), all);
    return this;
  }

  /** The test may go on to change an array that it has sent. */
  private static byte @Nullable [] copy(byte @Nullable [] bytes) {
    return bytes == null ? null : bytes.clone();
  }
}
