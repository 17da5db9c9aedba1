package io.millrace.benchmarks.workload;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The last value of each row, both as hashes. A full table goes to temporary files, each with a
 * share of the rows, so memory holds the table or one file's rows. Owned by one thread.
 */
final class LastValues implements AutoCloseable {
  /** The value of a row that was deleted. */
  static final long DELETED = 0;

  /** 128 MiB. */
  static final int MOST_ROWS_IN_MEMORY = 1 << 22;

  private static final long FREE = 0;
  private static final int FILE_BITS = 7;
  private static final int BUFFER_BYTES = 1 << 16;

  private final int mostRows;
  private final List<FileChannel> files = new ArrayList<>();

  /** Open addressing: a row at each even index, and its value after it. At most half full. */
  private long[] table = new long[32];

  private int rows;

  LastValues(int mostRows) {
    this.mostRows = mostRows;
  }

  void put(long rowHash, long value) {
    long row = rowHash == FREE ? 1 : rowHash;
    int mask = table.length - 1;
    int at = (int) row << 1 & mask;
    while (table[at] != row && table[at] != FREE) {
      at = (at + 2) & mask;
    }
    rows += table[at] == FREE ? 1 : 0;
    table[at] = row;
    table[at + 1] = value;
    if (rows >= mostRows) {
      spill();
    } else if (rows > table.length / 4) {
      grow();
    }
  }

  /** How many rows have a value, and the sum of those values. */
  Rows.Digest digest() {
    if (files.isEmpty()) {
      long count = 0;
      long sum = 0;
      for (int at = 1; at < table.length; at += 2) {
        count += table[at] == DELETED ? 0 : 1;
        sum += table[at];
      }
      return new Rows.Digest(count, sum);
    }
    spill();
    return files.stream().map(LastValues::digestOf).reduce(Rows.Digest::plus).orElseThrow();
  }

  private void grow() {
    long[] old = table;
    table = new long[2 * old.length];
    rows = 0;
    for (int at = 0; at < old.length; at += 2) {
      if (old[at] != FREE) {
        put(old[at], old[at + 1]);
      }
    }
  }

  private void spill() {
    var buffers = new ByteBuffer[1 << FILE_BITS];
    Arrays.setAll(buffers, file -> ByteBuffer.allocate(BUFFER_BYTES));
    try {
      while (files.size() < buffers.length) {
        files.add(
            FileChannel.open(Files.createTempFile("rows", null), READ, WRITE, DELETE_ON_CLOSE));
      }
      for (int at = 0; at < table.length; at += 2) {
        int file = (int) (table[at] >>> (Long.SIZE - FILE_BITS));
        if (table[at] != FREE
            && !buffers[file].putLong(table[at]).putLong(table[at + 1]).hasRemaining()) {
          drain(buffers[file], files.get(file));
        }
      }
      for (int file = 0; file < buffers.length; file++) {
        drain(buffers[file], files.get(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Arrays.fill(table, FREE);
    rows = 0;
  }

  private static void drain(ByteBuffer buffer, FileChannel file) throws IOException {
    buffer.flip();
    while (buffer.hasRemaining()) {
      file.write(buffer);
    }
    buffer.clear();
  }

  private static Rows.Digest digestOf(FileChannel file) {
    try (var share = new LastValues(Integer.MAX_VALUE)) {
      var pairs = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size()).asLongBuffer();
      while (pairs.hasRemaining()) {
        // A file lists rows in the order of their slots, which would pile them up in a small table.
        share.put(Long.rotateRight(pairs.get(), Integer.SIZE - FILE_BITS), pairs.get());
      }
      return share.digest();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    for (FileChannel file : files) {
      file.close();
    }
  }
}
