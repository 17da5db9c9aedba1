package io.millrace.internal.query;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Readout;
import io.millrace.query.Location;
import io.millrace.query.Stale;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.StateUnavailableException.Reason;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** What all handles share: finding a task's image, or saying why there is none. Thread-safe. */
abstract class Finder<K, V> {
  /** A read starts again when a write to disk begins, which is seldom twice within one. */
  private static final int MAX_TRIES = 1000;

  final QueryScope scope;
  final String label;
  private final String name;
  private final Codec<K> keys;
  private final Readout<V> readout;

  @SuppressWarnings("unchecked") // A wrong key type is reported at its first use.
  Finder(OperatorNode<?, ?> operator, Readout<V> readout, QueryScope scope) {
    this.scope = scope;
    this.label = operator.label();
    this.name = operator.name();
    this.keys = (Codec<K>) operator.inputs().get(0).keyCodec();
    this.readout = readout;
  }

  public final Location locate(K key) {
    return locate(encode(key).partition(scope.width()));
  }

  public final Codec<K> keyCodec() {
    return keys;
  }

  public final Optional<Codec<V>> valueCodec() {
    return Optional.ofNullable(readout.codec());
  }

  final Key encode(K key) {
    requireNonNull(key, "key");
    try {
      return Key.of(keys.encode(key));
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      // Each codec has its own way to refuse another type.
      throw new IllegalArgumentException(
          "%s has keys of the format '%s', whose codec refuses this %s. Check the handle's key type"
              .formatted(label, keys.format(), key.getClass().getName()),
          e);
    }
  }

  /** Reads from the image of a key's task. */
  final <T> Stale<T> read(K key, boolean orStandby, BiFunction<Image, Key, T> read) {
    Key encoded = encode(key);
    int task = encoded.partition(scope.width());
    return consistently(
        () -> {
          Stale<Image> image = image(task, orStandby);
          return new Stale<>(read.apply(image.value(), encoded), image.staleness());
        });
  }

  /** Repeats a read until none of its images has gone out of date during it. */
  @SuppressWarnings("ThreadPriorityCheck") // The worker may be between an epoch and its image.
  final <T> T consistently(Supplier<T> read) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
      try {
        return read.get();
      } catch (Image.Outdated e) {
        Thread.yield();
      } catch (StorageException e) {
        if (e.damagedTask().isPresent()) {
          // Its worker rebuilds it.
          throw unavailable(locate(e.damagedTask().getAsInt()), false);
        }
        throw new MillraceException(label + " cannot be read: " + e.getMessage(), e);
      } catch (StateUnavailableException | CodecUnavailableException e) {
        throw e;
      } catch (RuntimeException e) {
        // Only the class: the message may quote the state.
        throw new MillraceException(
            label + " cannot be read: a codec or function threw " + e.getClass().getName(), e);
      }
    }
    throw new MillraceException(
        label
            + " is written to disk faster than this read can finish. Ask for less at once, or raise memory.budget");
  }

  final Stale<Image> image(int task, boolean orStandby) {
    Mirror mirror = scope.find(name, task);
    if (mirror != null) {
      boolean running = mirror.isRunning();
      long freshMillis = mirror.freshMillis();
      Image image = mirror.overlay().image();
      if (image != null && running && !(orStandby && scope.isCutOff())) {
        return new Stale<>(image, Duration.ZERO);
      }
      if (image != null && orStandby) {
        return new Stale<>(image, Duration.ofMillis(Math.max(1, scope.nowMillis() - freshMillis)));
      }
    }
    throw unavailable(
        locate(task), mirror != null && mirror.isAbandoned() && mirror.overlay().image() != null);
  }

  private Location locate(int task) {
    List<Status.Instance> all = scope.instances();
    return new Location(
        task,
        all.stream().filter(instance -> instance.tasks().contains(task)).findFirst(),
        all.stream().filter(instance -> instance.standbys().contains(task)).toList());
  }

  private StateUnavailableException unavailable(Location location, boolean abandoned) {
    Status.Instance owner = location.owner().orElse(null);
    Reason whenOwn = abandoned ? Reason.RETRYING : Reason.RESTORING;
    Reason reason =
        scope.hasStopped()
            ? Reason.STOPPED
            : owner == null ? Reason.MOVING : owner.local() ? whenOwn : Reason.ELSEWHERE;
    String why =
        switch (reason) {
          case STOPPED -> "this instance has stopped";
          case MOVING -> "it has no known owner at the moment. Try again";
          case RESTORING -> "this instance is restoring it. Try again";
          case RETRYING ->
              "calls to Kafka are failing, so another instance may have taken it over. Try again, or use getOrStandby for its last commit here";
          case ELSEWHERE ->
              "it runs on the instance "
                  + requireNonNull(owner).id()
                  + owner
                      .address()
                      .map(address -> " at " + address)
                      .orElse(", which has no advertised.address");
        };
    return new StateUnavailableException(
        "Task %d of %s cannot be read here: %s".formatted(location.task(), label, why),
        reason,
        location);
  }
}
