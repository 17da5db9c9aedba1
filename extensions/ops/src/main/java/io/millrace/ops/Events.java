package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import io.millrace.status.Application;
import io.millrace.status.Status;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has lately happened to an application. Thread-safe.
 *
 * <p>Starts, upgrades and failures bring their own time, so every instance makes the same event of
 * them. Takeovers and departures are dated by whoever sees them. An instance therefore takes those
 * from one other instance only, and only for the time before its own watch began.
 */
final class Events {
  static final int MAX_EVENTS = 50;
  private static final Comparator<Event> LATEST_FIRST =
      Comparator.comparing(Event::time)
          .thenComparing(Event::kind)
          .thenComparing(Event::text)
          .reversed();

  /** In the order in which they follow each other at one moment. */
  enum Kind {
    FAILURE,
    DEPARTURE,
    START,
    RESTART,
    UPGRADE,
    TAKEOVER
  }

  record Event(Instant time, Kind kind, String text) {
    Event {
      time = time.truncatedTo(ChronoUnit.MILLIS);
      requireNonNull(kind);
      requireNonNull(text);
    }
  }

  private final NavigableSet<Event> own = new TreeSet<>(LATEST_FIRST);

  /** A task that is on the move keeps its last owner here. */
  private final Map<Integer, String> owners = new HashMap<>();

  private Set<String> members = Set.of();
  private @Nullable Instant watchedSince;
  private List<Event> inherited = List.of();

  /** An empty group says only that this instance is not in it. */
  synchronized void see(Instant now, List<Status.Instance> group) {
    if (group.isEmpty()) {
      return;
    }
    Set<String> before = members;
    members = group.stream().map(Status.Instance::id).collect(Collectors.toSet());
    before.stream()
        .filter(id -> !members.contains(id))
        .forEach(id -> add(now, Kind.DEPARTURE, "Instance " + id + " left the group"));
    for (Status.Instance instance : group) {
      String name = "Instance " + instance.id();
      Status.Start start = instance.start().orElse(null);
      if (start != null) {
        add(
            start.time(),
            start.restart() ? Kind.RESTART : Kind.START,
            name + (start.restart() ? " restarted" : " started"));
      } else if (!before.isEmpty() && !before.contains(instance.id())) {
        add(now, Kind.START, name + " joined the group");
      }
      seeTasks(now, instance);
    }
    watchedSince = watchedSince == null ? now : watchedSince;
  }

  private void seeTasks(Instant now, Status.Instance instance) {
    Map<String, Set<Integer>> gained = new TreeMap<>();
    for (int task : instance.tasks()) {
      String last = owners.put(task, instance.id());
      if (last != null && !last.equals(instance.id())) {
        gained.computeIfAbsent(last, id -> new TreeSet<>()).add(task);
      }
    }
    gained.forEach(
        (last, tasks) ->
            add(
                now,
                Kind.TAKEOVER,
                "Instance %s took over task%s %s from %s"
                    .formatted(
                        instance.id(),
                        tasks.size() == 1 ? "" : "s",
                        tasks.stream().map(String::valueOf).collect(Collectors.joining(", ")),
                        last)));
  }

  synchronized void see(List<Application.Version> versions) {
    versions.stream()
        .skip(1)
        .forEach(
            version ->
                add(
                    version.since(),
                    Kind.UPGRADE,
                    "A new version took over"
                        + (version.changes().isEmpty() ? "" : ". It ")
                        + String.join(", ", version.changes())));
  }

  synchronized void failed(Instant now, @Nullable String id, String reason) {
    add(now, Kind.FAILURE, (id == null ? "An instance" : "Instance " + id) + " failed: " + reason);
  }

  /** Takes what another instance has seen, and this one could not. */
  synchronized void hear(List<Event> told) {
    told.stream().filter(event -> event.kind() == Kind.FAILURE).forEach(this::add);
    Instant since = watchedSince;
    List<Event> earlier =
        told.stream().filter(event -> since != null && event.time().isBefore(since)).toList();
    if (earlier.size() > inherited.size()) {
      inherited = earlier;
    }
  }

  synchronized List<Event> latest() {
    return Stream.of(own, inherited)
        .flatMap(Collection::stream)
        .distinct()
        .sorted(LATEST_FIRST)
        .limit(MAX_EVENTS)
        .toList();
  }

  private void add(Instant time, Kind kind, String text) {
    add(new Event(time, kind, text));
  }

  private void add(Event event) {
    own.add(event);
    if (own.size() > MAX_EVENTS) {
      own.pollLast();
    }
  }
}
