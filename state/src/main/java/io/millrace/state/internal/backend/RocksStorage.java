package io.millrace.state.internal.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksObject;
import org.rocksdb.WriteBufferManager;

/**
 * A locked state folder with a RocksDB database for each task. All of them share one block cache,
 * to which their write buffers, indexes and filters are charged too, so native memory has one
 * bound.
 */
public final class RocksStorage implements Storage {
  private static final String TASK_PREFIX = "task-";
  private static final Pattern TASK_FOLDER = Pattern.compile(TASK_PREFIX + "\\d{1,9}");
  private static final Pattern ID = Pattern.compile("[0-9a-f]{16}");

  /** Below this RocksDB flushes at every write. */
  private static final long MIN_NATIVE_BYTES = 8 << 20;

  /** Closing any channel to a file drops the whole process's lock on it, so never open a second. */
  private static final Set<Path> LOCKED_HERE = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final long nativeBytes;
  private final FileChannel lock;
  private final String id;
  private final boolean usedBefore;
  private final Set<Integer> open = new HashSet<>();
  private final Deque<RocksObject> natives = new ArrayDeque<>();
  private @Nullable Options options;

  public RocksStorage(Path folder, long nativeBytes) {
    this.nativeBytes = Math.max(nativeBytes, MIN_NATIVE_BYTES);
    try {
      this.folder = OwnerOnly.folder(folder);
      this.usedBefore = Files.exists(this.folder.resolve("id"));
      this.id = readOrMakeId(this.folder.resolve("id"));
      this.lock = lock(this.folder);
    } catch (IOException e) {
      throw new StorageException(
          "The state folder "
              + folder
              + " cannot be used ("
              + e
              + "). Choose a folder that this process owns and may write to",
          e);
    }
  }

  private static FileChannel lock(Path folder) throws IOException {
    if (LOCKED_HERE.add(folder)) {
      try {
        FileChannel channel =
            FileChannel.open(
                folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() != null) {
          return channel;
        }
        channel.close();
      } catch (IOException | OverlappingFileLockException e) {
        LOCKED_HERE.remove(folder);
        throw new IOException(e);
      }
      LOCKED_HERE.remove(folder);
    }
    throw new StorageException(
        "The state folder "
            + folder
            + " is locked by another running instance. Give each instance a folder of its own",
        null);
  }

  private static String readOrMakeId(Path file) throws IOException {
    String id = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    if (!ID.matcher(id).matches()) {
      id = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
      Files.writeString(file, id);
    }
    return id;
  }

  @Override
  public String id() {
    return id;
  }

  /** Whether the folder had its id before it was opened. */
  public boolean wasUsedBefore() {
    return usedBefore;
  }

  @Override
  public Set<Integer> tasks() {
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .map(child -> child.getFileName().toString())
          .filter(TASK_FOLDER.asMatchPredicate())
          .map(name -> Integer.valueOf(name.substring(TASK_PREFIX.length())))
          .collect(Collectors.toCollection(TreeSet::new));
    } catch (IOException e) {
      throw new StorageException("The state folder " + folder + " cannot be read", e);
    }
  }

  @Override
  public synchronized @Nullable Backend open(int task) {
    if (open.contains(task)) {
      return null;
    }
    Backend backend = new RocksBackend(this, task, folder.resolve(TASK_PREFIX + task));
    open.add(task);
    return backend;
  }

  /** The size of the tasks' files. Those that RocksDB deletes meanwhile count as empty. */
  public long diskBytes() {
    return filesIn(folder.toFile())
        .filter(child -> TASK_FOLDER.matcher(child.getName()).matches())
        .flatMap(RocksStorage::filesIn)
        .mapToLong(File::length)
        .sum();
  }

  private static Stream<File> filesIn(File folder) {
    return Stream.ofNullable(folder.listFiles()).flatMap(Arrays::stream);
  }

  synchronized void closed(int task) {
    open.remove(task);
  }

  @Override
  public synchronized void wipe(int task) {
    Path taskFolder = folder.resolve(TASK_PREFIX + task);
    if (open.contains(task) || !Files.exists(taskFolder)) {
      return;
    }
    try (Stream<Path> files = Files.walk(taskFolder)) {
      // Without CURRENT, a half-deleted folder counts as damaged, and is wiped again.
      Files.deleteIfExists(taskFolder.resolve("CURRENT"));
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new StorageException("The folder " + taskFolder + " cannot be deleted", e);
    }
  }

  /** Made at first use, so that an application that stores nothing loads no native code. */
  synchronized Options options() {
    if (options == null) {
      loadLibrary();
      LRUCache cache = own(new LRUCache(nativeBytes, -1, false, 0.5));
      BlockBasedTableConfig tables =
          new BlockBasedTableConfig()
              .setBlockCache(cache)
              .setFilterPolicy(own(new BloomFilter(10)))
              .setCacheIndexAndFilterBlocks(true)
              // In small pieces, so that a miss under a small budget does not read megabytes.
              .setIndexType(IndexType.kTwoLevelIndexSearch)
              .setPartitionFilters(true);
      options =
          own(new Options())
              .setCreateIfMissing(true)
              .setTableFormatConfig(tables)
              .setWriteBufferManager(own(new WriteBufferManager(nativeBytes / 2, cache)))
              .setArenaBlockSize(256 << 10)
              .setCompressionType(CompressionType.LZ4_COMPRESSION)
              .setAllowConcurrentMemtableWrite(false)
              .setMaxFileOpeningThreads(1)
              .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
              .setKeepLogFileNum(2)
              .setStatsDumpPeriodSec(0);
    }
    return options;
  }

  private void loadLibrary() {
    try {
      // Into a fixed place: in the temp folder, every hard stop would leave a copy behind.
      NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
      RocksDB.loadLibrary();
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new StorageException(
          "RocksDB's native library cannot be loaded from "
              + folder
              + ". Is that mounted noexec, or full?",
          e);
    }
  }

  private <T extends RocksObject> T own(T object) {
    natives.push(object);
    return object;
  }

  @Override
  public synchronized void close() {
    if (!lock.isOpen()) {
      return;
    }
    natives.forEach(RocksObject::close);
    try {
      lock.close();
    } catch (IOException e) {
      throw new StorageException("The state folder " + folder + " cannot be unlocked", e);
    } finally {
      LOCKED_HERE.remove(folder);
    }
  }
}
