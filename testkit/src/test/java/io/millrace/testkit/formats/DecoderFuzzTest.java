package io.millrace.testkit.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.ShareNote;
import io.millrace.joins.internal.Both;
import io.millrace.joins.internal.Reference;
import io.millrace.joins.internal.Subscription;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.internal.Span;
import io.millrace.windowing.internal.WindowCodecs;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Damaged bytes decode to something or are refused in words, at a cost in proportion to their
 * length. Formats that are private to an operator are reached by {@code DamagedTopicsTest}.
 */
class DecoderFuzzTest {
  private static final int ROUNDS = 3_000;
  private static final long MAX_ALLOCATED_BYTES = 8 << 20;

  @SuppressWarnings("ArrayRecordComponent")
  record Format(String name, byte[] sample, Consumer<byte[]> decode) {
    @Override
    public String toString() {
      return name;
    }
  }

  record Nested(long id, String name, List<Double> scores, Map<String, Instant> seen) {}

  static List<Format> formats() {
    Codec<String> text = Codec.string();
    Key key = Key.of(Samples.bytes("k"));
    byte[] pageKey = HexFormat.of().parseHex("02020000");
    byte[] page = HexFormat.of().parseHex("0601000109010361620500000008");
    Replica replica = new Replica("op");
    return List.of(
        new Format(
            "exchange record", Samples.pack(), bytes -> ExchangeEntry.unpack(bytes, 2, any -> {})),
        new Format("progress", Samples.PROGRESS.encode(), Progress::decode),
        new Format("member's note", Samples.MEMBER_NOTE.encode(), MemberNote::decode),
        new Format("leader's note", Samples.SHARE_NOTE.encode(), ShareNote::decode),
        new Format(
            "offset note",
            Samples.bytes(OffsetNote.of(1_700_000_000_000L)),
            bytes -> OffsetNote.watermark(new String(bytes, UTF_8))),
        new Format(
            "changelog key", pageKey, bytes -> replica.replay(bytes, page, new StateBatch())),
        new Format("segment page", page, bytes -> replica.replay(pageKey, bytes, new StateBatch())),
        new Format(
            "local position",
            HexFormat.of().parseHex("0106746f7069630400"),
            bytes -> replica.position(backendWith("036f7004", bytes))),
        new Format(
            "segment header",
            HexFormat.of().parseHex("0100010901"),
            bytes -> {
              Backend backend = backendWith("036f70030200", bytes);
              StateBatch position = new StateBatch();
              position.put(
                  HexFormat.of().parseHex("036f7004"),
                  HexFormat.of().parseHex("0106746f7069630400"));
              backend.write(position);
              replica.completeDirectories(backend);
              new Store("op", backend, new Cache(1 << 20)).segments(2, text);
            }),
        of(Span.codec(text), new Span<>(-5, 300, "a")),
        of(WindowCodecs.list(text), List.of("a", "", "bc")),
        of(WindowResult.codec(text), WindowCodecs.result(0, 10, "a")),
        of(Both.codec(text, text), new Both<>("a", "b")),
        of(Reference.codec(text), new Reference<>(key, "a")),
        of(Subscription.CODEC, new Subscription(key, Subscription.Action.STOP)),
        of(Codec.longs().optional(), Optional.of(1L)),
        of(text, "größe"),
        of(Codec.json(Nested.class), new Nested(1, "a", List.of(.5), Map.of("b", Instant.EPOCH))),
        of(Aggregators.mean(n -> n / 10.0)),
        of(Aggregators.combine(Aggregators.sum(n -> n), Aggregator.count(), Long::sum)),
        of(WindowCodecs.checked("checked", text::encode, text::decode), "a"));
  }

  @ParameterizedTest
  @MethodSource("formats")
  @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void damagedBytesAreRefusedInWordsAndCheaply(Format format) {
    format.decode().accept(format.sample());
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] damaged = Damage.to(format.sample(), random);
      String shown = HexFormat.of().formatHex(damaged);
      long before = Damage.allocatedBytes();
      try {
        format.decode().accept(damaged);
      } catch (CorruptDataException | CodecException e) {
        assertThat(e.getMessage()).as(shown).isNotBlank();
        refused++;
      } catch (RuntimeException | Error e) {
        throw new AssertionError(shown + " gives " + e, e);
      }
      assertThat(Damage.allocatedBytes() - before).as(shown).isLessThan(MAX_ALLOCATED_BYTES);
    }
    assertThat(refused).isPositive();
  }

  private static <T> Format of(Codec<T> codec, T value) {
    return new Format(codec.format(), codec.encode(value), codec::decode);
  }

  private static <A> Format of(Aggregator<Long, A, ?> aggregator) {
    return of(aggregator.codec(), aggregator.add(aggregator.add(null, 1L), 2L));
  }

  private static Backend backendWith(String hexKey, byte[] value) {
    Backend backend = new MemoryStorage("disk").open(0);
    StateBatch batch = new StateBatch();
    batch.put(HexFormat.of().parseHex(hexKey), value);
    backend.write(batch);
    return backend;
  }
}
