package io.millrace.benchmarks.millrace;

import io.millrace.EventStream;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** The {@link HeapShape}s whose records are small in Kafka, and large once they are read. */
final class ReadingShapes {
  private static final int KB = 1000;

  /** With this much noise in 50 KB, zstd shrinks a record about 70 times. */
  private static final int NOISE_BYTES = 600;

  private ReadingShapes() {}

  static Map<String, HeapShape> byName() {
    return Map.of(
        "reading/50-kb", lengths(10_000, i -> 50 * KB),
        "reading/tiny-then-1-mb", lengths(100_000, i -> i % 100_000 < 99_600 ? 0 : 1000 * KB),
        "reading/any-size", lengths(5_000, i -> (1000 * KB) >> new Random(i * 7919L).nextInt(21)),
        "restore/50-kb", restored(10_000, 50 * KB),
        "restore/1-mb", restored(400, 1000 * KB),
        "restore/many-keys", restored(400_000, KB));
  }

  /** A stateless job that gives the length of each note. */
  private static HeapShape lengths(int size, IntUnaryOperator noteBytes) {
    return HeapShape.ofEvents(
        size,
        (records, to) -> {
          to.compress("left", "zstd");
          Random random = new Random(1);
          for (int i = 0; i < records; i++) {
            to.send("left", "k" + i, new Item(i, note(noteBytes.applyAsInt(i), random)), i);
          }
        },
        (records, in) -> in.left().mapValues(ReadingShapes::measured),
        (records, results) -> {
          for (int i = 0; i < records; i++) {
            results.add("k" + i, new Item(i, String.valueOf(noteBytes.applyAsInt(i))));
          }
        });
  }

  private static String note(int length, Random random) {
    byte[] noise = new byte[Math.min(NOISE_BYTES, length / 2)];
    random.nextBytes(noise);
    return HexFormat.of().formatHex(noise) + "x".repeat(length - 2 * noise.length);
  }

  private static Item measured(Item item) {
    return new Item(item.amount(), String.valueOf(item.note().length()));
  }

  /** Each key gets a large row, and after a restore a second record, which needs that row. */
  private static HeapShape restored(int size, int noteBytes) {
    HeapShape.Load oneEach =
        (keys, to) -> {
          for (int i = 0; i < keys; i++) {
            to.send("left", "k" + i, new Item(i + 1L, ""), i);
          }
        };
    return HeapShape.ofTable(
        size,
        new HeapShape.Resumed(oneEach, sums(1, noteBytes), oneEach),
        (keys, in) -> sumWithNotes(in, noteBytes),
        sums(2, noteBytes));
  }

  private static EventStream<String, Item> sumWithNotes(Inputs in, int noteBytes) {
    return in.left()
        .mapValues(item -> item.padded(noteBytes))
        .withValueCodec(Item.JSON)
        .reduce("sums", (row, item) -> item.plus(row))
        .toStream()
        .mapValues(ReadingShapes::measured);
  }

  private static HeapShape.Oracle sums(int rounds, int noteBytes) {
    return (keys, results) -> {
      for (int i = 0; i < keys; i++) {
        results.add("k" + i, new Item(rounds * (i + 1L), String.valueOf(noteBytes)));
      }
    };
  }
}
