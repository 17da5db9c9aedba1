package io.millrace.state.internal.backend;

import io.millrace.state.internal.ByteWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.SstFileWriter;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * One task's database. It has no WAL, since the changelog is one, and is created at the first
 * write.
 */
final class RocksBackend implements Backend {
  private static final int PIECE_BYTES = 1 << 20;

  /** A batch of this size is a fair table file by itself, and skips the write buffer. */
  private static final int INGEST_BYTES = 4 << 20;

  private static final int FEW_RANGES = 64;
  private static final int SHORT_RANGE_KEYS = 64;

  // RocksDB's batch layout: a sequence number, a count, then tagged records. Building it here
  // crosses into native code once per piece instead of once per key. A test pins it.
  private static final int HEADER_BYTES = 12;
  private static final int COUNT_AT = 8;
  private static final int DELETE = 0x0;
  private static final int PUT = 0x1;

  /** A damaged version number or name in a file is reported as one of the last two. */
  private static final Set<Status.Code> DAMAGE =
      Set.of(Status.Code.Corruption, Status.Code.NotSupported, Status.Code.InvalidArgument);

  /** How the system words ENOENT, EIO, EBADMSG and EUCLEAN: the file or a part of it is gone. */
  private static final Pattern LOST =
      Pattern.compile(
          "No such file|Input/output error|I/O error|Bad message|Structure needs cleaning");

  private interface Call<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  private final RocksStorage storage;
  private final int task;
  private final Path folder;
  private volatile @Nullable RocksDB db;

  /** Of the last batch's keys. A batched read then costs more than it saves. Races do no harm. */
  private boolean mostlyAbsent;

  RocksBackend(RocksStorage storage, int task, Path folder) {
    this.storage = storage;
    this.task = task;
    this.folder = folder;
    if (Files.exists(folder)) {
      if (!Files.exists(folder.resolve("CURRENT"))) {
        throw new StorageException("The local state in " + folder + " is incomplete", null, task);
      }
      opened();
    }
  }

  private RocksDB opened() {
    RocksDB opened = db;
    if (opened == null) {
      opened = call(() -> RocksDB.open(storage.options(), folder.toString()));
      db = opened;
    }
    return opened;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    RocksDB opened = db;
    return opened == null ? null : call(() -> opened.get(key));
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    RocksDB opened = db;
    byte[][] values = new byte[keys.size()][];
    if (opened == null || keys.isEmpty()) {
      return Arrays.asList(values);
    }
    try {
      if (!mostlyAbsent) {
        opened.multiGetAsList(keys).toArray(values);
      }
      // The batched read gives null for a key that it failed to read. Only the single one throws.
      int absent = 0;
      for (int i = 0; i < values.length; i++) {
        if (values[i] == null) {
          values[i] = opened.get(keys.get(i));
          absent += values[i] == null ? 1 : 0;
        }
      }
      mostlyAbsent = 2 * absent > values.length;
      return Arrays.asList(values);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public List<Entry> range(byte[] from, byte[] to, int limit) {
    RocksDB opened = db;
    if (opened == null || Arrays.compareUnsigned(from, to) >= 0) {
      return List.of();
    }
    try (Slice bound = new Slice(to);
        ReadOptions options = new ReadOptions().setIterateUpperBound(bound);
        RocksIterator iterator = opened.newIterator(options)) {
      List<Entry> entries = new ArrayList<>();
      long bytes = 0;
      for (iterator.seek(from); iterator.isValid(); iterator.next()) {
        Entry entry = new Entry(iterator.key(), iterator.value());
        entries.add(entry);
        bytes += entry.bytes();
        if (Backend.isFull(entries.size(), bytes, limit)) {
          break;
        }
      }
      iterator.status();
      return entries;
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void write(StateBatch batch) {
    RocksDB opened = opened();
    try (WriteOptions options = new WriteOptions().setDisableWAL(true)) {
      if (batch.bytes() >= INGEST_BYTES && !batch.sorted().isEmpty()) {
        ingest(opened, batch.inOrder());
      } else {
        write(opened, options, batch.inOrder());
      }
      for (StateBatch.Range range : deleteShort(opened, options, batch.ranges)) {
        opened.deleteRange(options, range.from(), range.to());
      }
      write(opened, options, batch.lastInOrder());
    } catch (RocksDBException | IOException e) {
      throw failure(e);
    }
  }

  /**
   * Of many ranges, deletes the short ones key by key, and returns the others. RocksDB holds all
   * range deletes in memory beside its budget, and every scan pays for them.
   */
  private List<StateBatch.Range> deleteShort(
      RocksDB opened, WriteOptions options, List<StateBatch.Range> ranges) throws RocksDBException {
    if (ranges.size() <= FEW_RANGES) {
      return ranges;
    }
    List<StateBatch.Range> others = new ArrayList<>();
    StateBatch deletes = new StateBatch();
    for (StateBatch.Range range : ranges) {
      List<Entry> entries = range(range.from(), range.to(), SHORT_RANGE_KEYS);
      if (Backend.isFull(entries, SHORT_RANGE_KEYS)) {
        others.add(range);
        continue;
      }
      for (Entry entry : entries) {
        deletes.put(entry.key(), null);
      }
      if (deletes.bytes() >= PIECE_BYTES) {
        write(opened, options, deletes.inOrder());
        deletes = new StateBatch();
      }
    }
    write(opened, options, deletes.inOrder());
    return others;
  }

  private void ingest(RocksDB opened, Merge merge) throws RocksDBException, IOException {
    Path incoming = folder.resolve("incoming");
    // One that a crash has left may be a second link to a live table, so it must not be
    // overwritten.
    Files.deleteIfExists(incoming);
    String file = incoming.toString();
    try (EnvOptions environment = new EnvOptions();
        SstFileWriter writer = new SstFileWriter(environment, storage.options());
        NativeBytes key = new NativeBytes();
        NativeBytes value = new NativeBytes();
        IngestExternalFileOptions options = new IngestExternalFileOptions().setMoveFiles(true)) {
      writer.open(file);
      while (merge.next()) {
        Writes writes = merge.writes();
        int write = merge.write();
        byte[] array = writes.array(write);
        key.set(array, writes.from(write), writes.to(write) - writes.from(write));
        if (writes.isDelete(write)) {
          writer.delete(key.slice());
        } else {
          value.set(array, writes.to(write), writes.valueLength(write));
          writer.put(key.slice(), value.slice());
        }
      }
      writer.finish();
      opened.ingestExternalFile(List.of(file), options);
    }
  }

  private static void write(RocksDB db, WriteOptions options, Merge writes)
      throws RocksDBException {
    ByteWriter piece = new ByteWriter();
    for (boolean more = writes.next(); more; ) {
      int count = 0;
      piece.clear();
      piece.writeRaw(new byte[HEADER_BYTES]);
      for (; more && piece.size() < PIECE_BYTES; more = writes.next(), count++) {
        byte[] key = writes.key();
        byte[] value = writes.value();
        piece.writeByte(value == null ? DELETE : PUT).writeUnsigned(key.length).writeRaw(key);
        if (value != null) {
          piece.writeUnsigned(value.length).writeRaw(value);
        }
      }
      byte[] bytes = piece.toArray();
      ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(COUNT_AT, count);
      try (WriteBatch nativeBatch = new WriteBatch(bytes)) {
        db.write(options, nativeBatch);
      }
    }
  }

  @Override
  public void flush() {
    RocksDB opened = db;
    if (opened != null) {
      try (FlushOptions options = new FlushOptions()) {
        opened.flush(options);
      } catch (RocksDBException e) {
        throw failure(e);
      }
    }
  }

  @Override
  public void close() {
    RocksDB opened = db;
    db = null;
    if (opened != null) {
      opened.close();
    }
    storage.closed(task);
  }

  private <T extends @Nullable Object> T call(Call<T> call) {
    try {
      return call.run();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private StorageException failure(Exception e) {
    String message = String.valueOf(e.getMessage());
    Status status = e instanceof RocksDBException ofRocks ? ofRocks.getStatus() : null;
    if ((status != null && DAMAGE.contains(status.getCode())) || LOST.matcher(message).find()) {
      return new StorageException(
          "The local state in " + folder + " is damaged: " + message, e, task);
    }
    return new StorageException(
        "The local state in "
            + folder
            + " cannot be used: "
            + message
            + ". Check the disk's free space and permissions",
        e);
  }
}
