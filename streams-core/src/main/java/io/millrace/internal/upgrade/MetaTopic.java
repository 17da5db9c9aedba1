package io.millrace.internal.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.wire.Topics;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An application's meta topic: its manifests, which of them processes, offline work, where its
 * sources started, and what it is to skip. Writers all append, and all go by the first record that
 * fits what came before, so they need no lock. A record's key gives its kind and format version,
 * and its value is JSON. Queries answer as of the last read. One thread owns it.
 */
public final class MetaTopic {
  private static final String MANIFEST = "manifest-1";
  private static final String CLAIM = "claim-1";
  private static final String ACTIVATION = "activation-1";
  private static final String BASELINE = "baseline-1";
  private static final String WORK = "work-1";
  private static final String DONE = "done-1";
  private static final String START = "start-1";

  private static final Codec<Manifest> MANIFESTS = Codec.json(Manifest.class);
  private static final Codec<Activation> ACTIVATIONS = Codec.json(Activation.class);
  private static final Codec<Work> WORKS = Codec.json(Work.class);
  private static final Codec<Integer> NUMBERS = Codec.json(Integer.class);
  private static final Codec<Start> STARTS = Codec.json(Start.class);

  /**
   * Where a source started in one topic, by partition. A pattern in place of both names says that
   * it has started.
   */
  public record Start(String topic, String topicId, Map<Integer, Long> offsets) {
    public Start {
      requireNonNull(topic);
      requireNonNull(topicId);
      offsets.values().forEach(Objects::requireNonNull);
    }
  }

  /**
   * Offline work, during which no instance may process.
   *
   * @param job names it in messages; empty once there is none
   * @param manifest the one that it leads to
   */
  public record Work(String job, Manifest manifest) {
    public Work {
      requireNonNull(job);
      requireNonNull(manifest);
    }
  }

  /** What has happened to a skip. */
  public enum SkipEvent {
    GIVEN,
    UNDONE,
    /** A global table, which every instance reads at each start, has written its dead letters. */
    REPORTED
  }

  /**
   * A release stops at a kind of record that it does not know. So this is of the kind {@link
   * Start}, for a topic without a name, and earlier releases pass over the other fields.
   *
   * @param skippedId the id of the skip's topic, since another of its name has other records
   */
  record SkipNote(
      String topic,
      String topicId,
      Map<Integer, Long> offsets,
      SkipEvent event,
      Skip skip,
      String skippedId) {
    SkipNote {
      requireNonNull(event);
      requireNonNull(skip);
      requireNonNull(skippedId);
    }
  }

  /** A revision is about to process. It counts only if the turn has not moved on. */
  record Activation(int revision, int turn) {}

  /** A manifest became the active one, at the time of the record that made it so. */
  public record Succession(Manifest manifest, long millis) {}

  private final Log log;
  private final Partition partition;
  private final Map<String, Map<Integer, Long>> starts = new HashMap<>();
  private final Set<String> startedTopics = new HashSet<>();
  private final List<Manifest> everNamed = new ArrayList<>();
  private final List<Manifest> registered = new ArrayList<>();
  private final List<Manifest> activated = new ArrayList<>();
  private final List<Succession> successions = new ArrayList<>();
  private final Map<Skip, String> skips = new LinkedHashMap<>();
  private final Map<Skip, String> reported = new HashMap<>();
  private final Map<String, String> topicIds = new HashMap<>();
  private @Nullable Work work;
  private @Nullable Manifest claimant;
  private int turn;
  private int stepsDone;
  private long readUpTo;

  public MetaTopic(Log log, String applicationId) {
    this.log = log;
    this.partition = new Partition(new Topics(applicationId).meta(), 0);
  }

  /** Initialises this class, whose JSON codecs take a fresh JVM a quarter of a second to load. */
  public static void loadCodecs() {}

  /** The manifests that instances have started with since the last baseline, oldest first. */
  public List<Manifest> registered() {
    return List.copyOf(registered);
  }

  public @Nullable Manifest latest() {
    return registered.isEmpty() ? null : registered.get(registered.size() - 1);
  }

  /**
   * Those that have processed, in that order. One that differs only in its shapes processes without
   * an activation, so each is the latest that matches.
   */
  public List<Manifest> activated() {
    return activated.stream()
        .map(
            manifest ->
                registered.stream().filter(manifest::matches).reduce(manifest, (old, next) -> next))
        .toList();
  }

  public @Nullable Manifest active() {
    return activated.isEmpty() ? null : activated.get(activated.size() - 1);
  }

  /** All that there have been, also before the last baseline. */
  public List<Succession> successions() {
    return List.copyOf(successions);
  }

  /** The manifest that last asked to process, or does. */
  @Nullable Manifest claimant() {
    return claimant;
  }

  /** Rises with each change of the claimant or of the active manifest. */
  int turn() {
    return turn;
  }

  /** Every manifest for which topics may have been created. */
  public List<Manifest> everNamed() {
    return List.copyOf(everNamed);
  }

  public @Nullable Work work() {
    return work;
  }

  /** Of the work. */
  public int stepsDone() {
    return stepsDone;
  }

  /** By topic id. */
  public Map<String, Map<Integer, Long>> starts() {
    return Map.copyOf(starts);
  }

  /** The names in the {@link Start}s. */
  public Set<String> startedTopics() {
    return Set.copyOf(startedTopics);
  }

  /** Those that hold, oldest first. If there are any, it asks the cluster about their topics. */
  public List<Skip> skips() {
    return skips.entrySet().stream()
        .filter(skip -> skip.getValue().equals(topicIdOf(skip.getKey())))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether a global table has written the dead letter of a record that is skipped. */
  public boolean isReported(Partition in, long offset) {
    return reported.entrySet().stream()
        .filter(each -> Partition.of(each.getKey()).equals(in) && each.getKey().covers(offset))
        .anyMatch(each -> each.getValue().equals(topicIdOf(each.getKey())));
  }

  private String topicIdOf(Skip skip) {
    return skip.isOfSplit()
        ? ""
        : topicIds.computeIfAbsent(
            skip.name(),
            name ->
                log.describe(List.of(name)).values().stream()
                    .map(TopicInfo::id)
                    .findAny()
                    .orElse(""));
  }

  /** Why no instance may process, if there is other work than this. */
  public List<String> otherWork(String ownJob) {
    return work == null || work.job().equals(ownJob)
        ? List.of()
        : List.of(
            "The "
                + work.job()
                + " is under way, or was interrupted. Let it finish, or run it again");
  }

  /** Reads what is new, if the topic exists. */
  public void read() {
    if ((readUpTo == 0 && log.describe(List.of(partition.topic())).isEmpty())
        || requireNonNull(log.endOffsets(List.of(partition)).get(partition)) <= readUpTo) {
      return;
    }
    log.readFrom(partition, readUpTo, this::take);
  }

  private void take(LogRecord record) {
    Manifest before = active();
    try {
      take(
          record.key() == null ? "" : new String(record.key(), UTF_8),
          Objects.requireNonNullElse(record.value(), new byte[0]));
      Manifest active = active();
      if (active != null && !active.matches(before)) {
        successions.add(new Succession(active, record.timestamp()));
      }
      readUpTo = record.offset() + 1;
    } catch (CodecException e) {
      throw new MillraceException(
          "The topic '%s' holds a record, at offset %d, that this release did not write. It belongs to a newer release or to something else: upgrade, or choose another application id"
              .formatted(partition.topic(), record.offset()),
          e);
    }
  }

  /** Proposes the next revision. Another instance's may win. */
  public void register(Manifest next) {
    append(MANIFEST, MANIFESTS.encode(next.withRevision(nextRevision())));
  }

  /** Voids any other manifest's activation that is still on its way. */
  void claim(Manifest manifest) {
    append(CLAIM, NUMBERS.encode(manifest.revision()));
  }

  /** Proposes that a registered manifest processes from now on. Another may win. */
  void activate(Manifest manifest) {
    append(ACTIVATION, ACTIVATIONS.encode(new Activation(manifest.revision(), turn)));
  }

  /** Ends offline work: from now on there is only this manifest's data. */
  public void setBaseline(Manifest manifest) {
    append(BASELINE, MANIFESTS.encode(manifest.withRevision(nextRevision())));
  }

  public void beginWork(String job, Manifest manifest) {
    append(WORK, WORKS.encode(new Work(job, manifest)));
  }

  public void noteDone(int steps) {
    append(DONE, NUMBERS.encode(steps));
  }

  public void endWork() {
    if (work != null) {
      beginWork("", work.manifest());
    }
  }

  public void propose(Start start) {
    append(START, STARTS.encode(start));
  }

  public void note(SkipEvent event, Skip skip) {
    append(START, skipNotes().encode(new SkipNote("", "", Map.of(), event, skip, topicIdOf(skip))));
  }

  /** Not a constant, since most starts need none. */
  private static Codec<SkipNote> skipNotes() {
    return Codec.json(SkipNote.class);
  }

  private int nextRevision() {
    Manifest latest = latest();
    return latest == null ? 1 : latest.revision() + 1;
  }

  private void append(String kind, byte[] value) {
    log.append(partition, kind.getBytes(UTF_8), value);
    read();
  }

  private void take(String kind, byte[] value) {
    switch (kind) {
      case MANIFEST -> take(MANIFESTS.decode(value));
      case CLAIM ->
          revision(NUMBERS.decode(value))
              .filter(manifest -> !manifest.matches(claimant))
              .ifPresent(this::passTurn);
      case ACTIVATION -> {
        Activation activation = ACTIVATIONS.decode(value);
        if (activation.turn() == turn && work == null) {
          revision(activation.revision()).ifPresent(this::becomeActive);
        }
      }
      case BASELINE -> {
        Manifest baseline = MANIFESTS.decode(value);
        registered.clear();
        activated.clear();
        registered.add(baseline);
        everNamed.add(baseline);
        becomeActive(baseline);
        work = null;
      }
      case WORK -> {
        Work read = WORKS.decode(value);
        everNamed.add(read.manifest());
        stepsDone = 0;
        work = read.job().isEmpty() ? null : read;
      }
      case DONE -> stepsDone = NUMBERS.decode(value);
      case START -> {
        Start start = STARTS.decode(value);
        if (start.topic().isEmpty() && start.topicId().isEmpty()) {
          take(skipNotes().decode(value));
        } else {
          starts.putIfAbsent(start.topicId(), start.offsets());
          startedTopics.add(start.topic());
        }
      }
      default -> throw new CodecException("its kind is unknown");
    }
  }

  private void take(SkipNote note) {
    switch (note.event()) {
      case GIVEN -> skips.put(note.skip(), note.skippedId());
      case UNDONE -> skips.remove(note.skip());
      case REPORTED -> reported.put(note.skip(), note.skippedId());
    }
  }

  private void take(Manifest manifest) {
    if (manifest.revision() == nextRevision()) {
      registered.add(manifest);
      everNamed.add(manifest);
    }
  }

  private Optional<Manifest> revision(int number) {
    return registered.stream().filter(manifest -> manifest.revision() == number).findAny();
  }

  private void becomeActive(Manifest manifest) {
    activated.add(manifest);
    passTurn(manifest);
  }

  private void passTurn(Manifest to) {
    claimant = to;
    turn++;
  }
}
