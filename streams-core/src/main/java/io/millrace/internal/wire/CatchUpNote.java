package io.millrace.internal.wire;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CorruptDataException;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What anyone needs, beside a group's offsets, to tell whether a task has written all the output
 * that its input calls for. It follows the {@link AnchorNote} of the task's anchor offset.
 *
 * @param stages how often a record can pass through Kafka on its way to a sink, the input included
 * @param feeds the fingerprints of what the task reads on the way to a sink
 * @param busy whether it has work left that no offset shows
 * @param sealedMillis when the note was made, by its worker's clock, if it has unfinished calls
 * @param callsSinceMillis when its oldest unfinished call came, or {@link #NO_CALLS}
 * @param trigger the trigger that it is in, or 0 if it reads without any
 * @param triggerRead whether it has read all that this trigger lets it
 * @param sent for each exchanged input on the way to a sink, the watermark that it has sent
 * @param reached and the one that it has taken
 */
public record CatchUpNote(
    int generation,
    int width,
    int stages,
    List<Integer> feeds,
    boolean busy,
    long sealedMillis,
    long callsSinceMillis,
    long trigger,
    boolean triggerRead,
    List<Long> sent,
    List<Long> reached) {
  /** In neither this note's text nor that of an anchor note. */
  static final char SEPARATOR = '|';

  public static final long NO_CALLS = Long.MAX_VALUE;

  private static final int VERSION = 1;

  /** Keeps a note within half of what Kafka takes. Feeds and inputs past these are not awaited. */
  private static final int MAX_FEEDS = 100;

  private static final int MAX_INPUTS = 40;

  public CatchUpNote {
    feeds = feeds.stream().distinct().limit(MAX_FEEDS).toList();
    sent = sent.stream().limit(MAX_INPUTS).toList();
    reached = reached.stream().limit(MAX_INPUTS).toList();
  }

  public static int fingerprint(String wholeTopic) {
    return wholeTopic.hashCode();
  }

  public static int fingerprint(Partition partition) {
    return fingerprint(partition.topic() + ":" + partition.number());
  }

  /** The text to commit with this anchor offset. */
  public String encode(long anchorOffset) {
    ByteWriter out = new ByteWriter().writeByte(VERSION).writeUnsigned(anchorOffset);
    out.writeUnsigned(generation).writeUnsigned(width).writeUnsigned(stages);
    out.writeUnsigned(feeds.size());
    feeds.forEach(out::writeSigned);
    out.writeByte(busy ? 1 : 0).writeSigned(trigger).writeByte(triggerRead ? 1 : 0);
    out.writeUnsigned(sent.size());
    sent.forEach(out::writeSigned);
    reached.forEach(out::writeSigned);
    if (callsSinceMillis != NO_CALLS) {
      out.writeSigned(sealedMillis).writeSigned(callsSinceMillis);
    }
    return SEPARATOR + Base64.getEncoder().encodeToString(out.toArray());
  }

  /** Null if there is none, or if a release that knows no such note has only carried it along. */
  public static @Nullable CatchUpNote of(Committed anchor) {
    int at = anchor.metadata().indexOf(SEPARATOR);
    try {
      return at < 0 ? null : decode(anchor.metadata().substring(at + 1), anchor.offset());
    } catch (CorruptDataException | IllegalArgumentException e) {
      return null;
    }
  }

  private static @Nullable CatchUpNote decode(String text, long anchorOffset) {
    ByteReader in = new ByteReader(Base64.getDecoder().decode(text));
    if (in.readBelow(256) != VERSION || in.readUnsigned() != anchorOffset) {
      return null;
    }
    int generation = in.readBelow(Integer.MAX_VALUE);
    int width = in.readBelow(Short.MAX_VALUE);
    int stages = in.readBelow(Short.MAX_VALUE);
    List<Integer> feeds = readAll(in, in.readCount()).stream().map(Long::intValue).toList();
    boolean busy = in.readBelow(2) == 1;
    long trigger = in.readSigned();
    boolean triggerRead = in.readBelow(2) == 1;
    int inputs = in.readCount();
    List<Long> sent = readAll(in, inputs);
    List<Long> reached = readAll(in, inputs);
    boolean hasCalls = in.hasMore();
    return new CatchUpNote(
        generation,
        width,
        stages,
        feeds,
        busy,
        hasCalls ? in.readSigned() : 0,
        hasCalls ? in.readSigned() : NO_CALLS,
        trigger,
        triggerRead,
        sent,
        reached);
  }

  private static List<Long> readAll(ByteReader in, int count) {
    return IntStream.range(0, count).mapToObj(unused -> in.readSigned()).toList();
  }
}
