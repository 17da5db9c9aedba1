package io.millrace.ops;

import io.millrace.Millrace;
import io.millrace.status.Health;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The instance that a server shows, and what is kept for it. Thread-safe. */
final class Watched implements AutoCloseable {
  private static final SafeLog LOG = SafeLog.of(Watched.class);
  private static final Duration FORWARD_TIMEOUT = Duration.ofSeconds(3);

  final Millrace app;
  final KeyLookups lookups;
  final RateHistory history;
  final DeadLetterReader deadLetters;
  private final boolean withContents;
  private final List<Stage> stages;
  private final LagHistory lags = new LagHistory();
  private final Events events = new Events();
  private final Peers peers;
  private final OnDemand versions;
  private volatile @Nullable String id;
  private @Nullable Long failedNanos;

  Watched(Millrace app, ServerOptions options, Guard guard, ThreadFactory threads) {
    Forwarder forwarder = new Forwarder(app.config().applicationId(), guard, FORWARD_TIMEOUT);
    this.app = app;
    this.withContents = options.contents;
    this.lookups = new KeyLookups(app, options.state, forwarder);
    this.stages = app.topology().describe().stages();
    this.history = new RateHistory(stages, Reading.of(app));
    this.peers = new Peers(forwarder, said -> events.hear(said.events()));
    this.versions = new OnDemand(threads, Duration.ofSeconds(3), this::readVersions);
    this.deadLetters = new DeadLetterReader(app.config(), withContents, threads);
  }

  /** To be called once in each {@link RateHistory#PERIOD}. */
  void sample() {
    Reading now = Reading.of(app);
    history.add(now);
    lags.add(now.nanos(), now.status().lags());
    deadLetters.releaseIfIdle();
  }

  /** To be called several times a second. */
  synchronized void watchGroup() {
    List<Status.Instance> group = app.status().instances();
    group.stream().filter(Status.Instance::local).forEach(own -> id = own.id());
    events.see(Instant.now(), group);
    peers.see(group);
    Health health = app.health();
    if (failedNanos == null && health.condition() == Health.Condition.FAILED) {
      failedNanos = System.nanoTime();
      events.failed(Instant.now(), id, health.reason());
    }
  }

  /** For how long it has been shown as failed; empty if it has not failed. */
  synchronized Optional<Duration> failedFor() {
    watchGroup();
    return Optional.ofNullable(failedNanos).map(at -> Duration.ofNanos(System.nanoTime() - at));
  }

  SelfReport selfReport() {
    watchGroup();
    return selfReport(history.recentUntil(Reading.of(app)));
  }

  private SelfReport selfReport(Interval recent) {
    return new SelfReport(
        id,
        recent.now().health(),
        Diagnosis.of(recent, stages, app.config().trigger()),
        Load.of(app.config().workers(), stages, recent),
        events.latest());
  }

  Report report() {
    watchGroup();
    versions.refresh();
    List<Peers.Known> known = peers.ask();
    Interval recent = history.recentUntil(Reading.of(app));
    Reading now = recent.now();
    SelfReport own = selfReport(recent);
    return new Report(
        app.config().applicationId(),
        now.time(),
        own.health(),
        own.diagnosis(),
        failure(),
        stages.stream().map(stage -> live(stage, own.load())).toList(),
        now.status(),
        lookups.served(),
        lags.backlogs(now.status().lags()),
        known.stream()
            .filter(each -> !each.departed())
            .flatMap(each -> Stream.ofNullable(each.said()))
            .map(SelfReport::load)
            .reduce(own.load(), Load::plus),
        known.stream().map(each -> live(each, own, recent)).toList(),
        own.events());
  }

  private Report.LiveInstance live(Peers.Known known, SelfReport own, Interval recent) {
    SelfReport said = known.instance().local() ? own : known.said();
    Diagnosis diagnosis =
        said != null
            ? said.diagnosis()
            : Diagnosis.fromOutside(known.instance(), recent, app.config().trigger()).orElse(null);
    return new Report.LiveInstance(
        known.instance(),
        known.departed(),
        said == null ? null : said.health(),
        diagnosis,
        known.silence());
  }

  private static Report.LiveStage live(Stage stage, Load load) {
    Load.OfStage rates = load.stages().get(stage.id() - 1);
    return new Report.LiveStage(stage, rates.in(), rates.out());
  }

  private List<Thrown> failure() {
    try {
      app.awaitTermination(Duration.ZERO);
    } catch (MillraceException e) {
      return Thrown.causesOf(e, withContents);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return List.of();
  }

  private void readVersions() {
    try {
      events.see(app.describe().versions());
    } catch (MillraceException e) {
      // Health tells of a cluster that does not answer, and of an instance that has stopped.
      LOG.debug("The status server could not read the application's versions", e);
    }
  }

  @Override
  public void close() {
    versions.close();
    deadLetters.close();
  }
}
