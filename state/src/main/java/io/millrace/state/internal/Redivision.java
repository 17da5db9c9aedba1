package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Divides one operator's state among another number of tasks, as changelog records. The same stores
 * in the same order always give the same records, so an interrupted run can skip what it has
 * written. One thread owns it.
 *
 * <p>Several old tasks add pages to one new segment, so it has to remember how far each segment has
 * come. There may be millions, so that is itself state, which spills to a scratch backend.
 */
public final class Redivision {
  private static final int ENTRIES_PER_READ = 1024;

  /** Small, because one is open for each new task. */
  private static final int PAGE_BYTES = 32 << 10;

  private static final long SCRATCH_CACHE_BYTES = 16 << 20;

  /** The state cannot be divided as it is. The message says why, and what to do. */
  public static final class Impossible extends RuntimeException {
    private static final long serialVersionUID = 1;

    Impossible(String whyAndFix) {
      super(whyAndFix);
    }
  }

  /** Takes the new tasks' changelog records. */
  @FunctionalInterface
  public interface Output {
    void add(int task, byte[] key, byte[] value);
  }

  /** One new task's part of a segment. */
  private static final class Pages {
    ByteWriter open = new ByteWriter(0);
    long written;
    long entries;
  }

  /** A segment, as all the new tasks number it. */
  private record Target(int map, long id, long serial, Map<Integer, Pages> byTask) {}

  private final Cache cache = new Cache(SCRATCH_CACHE_BYTES);
  private final Store scratch;

  /** By map and segment: its serial, and then the pages and entries of each new task. */
  private final StateMap<byte[]> targets;

  private final int fromWidth;
  private final int toWidth;
  private final boolean tracksTime;
  private final Map<String, Long> numbers = new TreeMap<>();
  private final Map<Integer, Long> serials = new TreeMap<>();
  private final long[] counts = new long[256];
  private @Nullable Target open;
  private byte @Nullable [] openHeader;

  /**
   * Begins.
   *
   * @param tracksTime if not, watermarks are only leftovers of an earlier topology, and may differ
   * @param scratch an empty backend, which is of no use afterwards
   */
  public Redivision(int fromWidth, int toWidth, boolean tracksTime, Backend scratch) {
    this.scratch = new Store("resize", scratch, cache);
    this.targets = this.scratch.map(1, Codec.bytes());
    this.fromWidth = fromWidth;
    this.toWidth = toWidth;
    this.tracksTime = tracksTime;
  }

  /** Moves one old task's state. Its operator must have been made on this store, and not run. */
  public void move(int task, Store store, Output out) {
    store.storedNumbers.forEach(this::merge);
    byte[] end = ByteWriter.concat(store.prefix, new byte[] {Layout.SEGMENT});
    store.backend.forEachRun(
        store.prefix,
        end,
        ENTRIES_PER_READ,
        run -> run.forEach(entry -> move(task, store, entry, out)));
    closeSegment(out);
  }

  private void move(int task, Store store, Backend.Entry entry, Output out) {
    ByteReader in =
        new ByteReader(Arrays.copyOfRange(entry.key(), store.prefix.length, entry.key().length));
    boolean paged = in.readByte() == Layout.PAGE;
    int map = in.readByte();
    if (paged) {
      byte[] header = Layout.headerKey(store.prefix, map, in.readUnsigned());
      if (!Arrays.equals(header, openHeader)) {
        closeSegment(out);
        openHeader = header;
        openSegment(map, Segment.idOf(requireNonNull(store.backend.get(header))));
      }
    }
    if (map != Store.NUMBERS) {
      requireNonNull(store.placements.get(map), "an undeclared map")
          .move(Key.of(in.readRest()), entry.value(), new Way(task, map, out));
    }
  }

  /** Gives every new task its numbers. Call it after the last old task. */
  public void finish(Output out) {
    serials.forEach((map, next) -> numbers.put(Segments.serialsName(map), next));
    for (int task = 0; task < toWidth; task++) {
      for (Map.Entry<String, Long> number : numbers.entrySet()) {
        out.add(
            task,
            Layout.entryKey(Store.NUMBERS, number.getKey().getBytes(UTF_8)),
            Codec.longs().encode(number.getValue()));
      }
    }
  }

  private void merge(String name, StoredLong number) {
    if (number.onResize == StoredLong.OnResize.SAME
        && tracksTime
        && numbers.getOrDefault(name, number.get()) != number.get()) {
      throw new Impossible(
          "its tasks differ in '"
              + name
              + "', so they stand at different times. Run the application until event time has moved on, and try again");
    }
    if (number.onResize != StoredLong.OnResize.RESET) {
      numbers.merge(
          name,
          number.get(),
          number.onResize == StoredLong.OnResize.HIGHEST ? Math::max : Math::min);
    }
  }

  /** Where one map of one old task goes. */
  private final class Way implements Placement.Destination {
    private final int task;
    private final int map;
    private final Output out;

    Way(int task, int map, Output out) {
      this.task = task;
      this.map = map;
      this.out = out;
    }

    @Override
    public void put(Key owner, Key key, byte[] value) {
      if (owner.partition(fromWidth) != task) {
        throw new IllegalStateException("map " + map + " has a wrong placement");
      }
      counts[map]++;
      int to = owner.partition(toWidth);
      if (open == null) {
        out.add(to, Layout.entryKey(map, key.bytes()), value);
        return;
      }
      Pages pages = open.byTask().computeIfAbsent(to, unused -> new Pages());
      if (pages.open.size() + value.length > PAGE_BYTES) {
        writePage(open, to, pages, out);
      }
      pages.open.writeBytes(key.bytes()).writeBytes(value);
      pages.entries++;
    }

    @Override
    public long count() {
      return counts[map];
    }
  }

  private void openSegment(int map, long id) {
    byte[] known = targets.get(keyOf(map, id));
    if (known == null) {
      open = new Target(map, id, serials.merge(map, 1L, Long::sum) - 1, new TreeMap<>());
      return;
    }
    ByteReader in = new ByteReader(known);
    open = new Target(map, id, in.readUnsigned(), new TreeMap<>());
    while (in.hasMore()) {
      Pages pages = new Pages();
      open.byTask().put(in.readBelow(toWidth), pages);
      pages.written = in.readUnsigned();
      pages.entries = in.readUnsigned();
    }
  }

  private void remember(Target segment) {
    ByteWriter out = new ByteWriter().writeUnsigned(segment.serial());
    segment
        .byTask()
        .forEach(
            (task, pages) ->
                out.writeUnsigned(task).writeUnsigned(pages.written).writeUnsigned(pages.entries));
    targets.put(keyOf(segment.map(), segment.id()), out.toArray());
    if (cache.needsCheckpoint()) {
      StateBatch batch = new StateBatch();
      scratch.seal((key, value) -> {});
      scratch.checkpoint(batch);
      cache.checkpointTaken();
      scratch.backend.write(batch);
      cache.checkpointWritten();
    }
    cache.trim();
  }

  private static Key keyOf(int map, long id) {
    return new ByteWriter().writeByte(map).writeOrdered(id).toKey();
  }

  private void closeSegment(Output out) {
    Target closing = open;
    open = null;
    openHeader = null;
    if (closing != null) {
      closing.byTask().forEach((task, pages) -> writePage(closing, task, pages, out));
      remember(closing);
    }
  }

  private static void writePage(Target segment, int task, Pages pages, Output out) {
    if (pages.open.size() > 0) {
      byte[] key = Layout.pageKey(segment.map(), segment.serial(), pages.written++);
      byte[] header = Segment.header(segment.id(), 0, pages.written, pages.entries, pages.entries);
      out.add(task, key, Layout.page(header, pages.open));
      pages.open = new ByteWriter(0);
    }
  }
}
