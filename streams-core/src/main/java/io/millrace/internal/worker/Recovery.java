package io.millrace.internal.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.context.Blame;
import io.millrace.internal.group.Environment;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.log.LogException;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.status.Printable;
import io.millrace.status.SafeLog;
import io.millrace.status.Skip;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for each failure of a worker, whether to try again and when, or to stop. The worker owns
 * it.
 */
final class Recovery {
  private static final SafeLog LOG = SafeLog.of(Recovery.class);
  private static final long MAX_PAUSE_MILLIS = 5_000;
  private static final long CODEC_PATIENCE_MILLIS = Duration.ofMinutes(2).toMillis();
  private static final int MAX_KEY_BYTES = 100;
  private static final int MAX_REBUILDS_IN_A_ROW = 3;

  private final Deployment deployment;
  private final Environment environment;
  private final Blame blame;
  private final GlobalTables globals;
  private final Map<Integer, Integer> rebuilds = new HashMap<>();
  private @Nullable Trouble trouble;
  private long pauseMillis;
  private long retryAtMillis;
  private OptionalLong codecFailingSince = OptionalLong.empty();

  Recovery(Deployment deployment, Environment environment, Blame blame, GlobalTables globals) {
    this.globals = globals;
    this.deployment = deployment;
    this.environment = environment;
    this.blame = blame;
  }

  /** Null unless it is trying again after a failure. */
  @Nullable Trouble trouble() {
    return trouble;
  }

  /** With no input to commit, having nothing left to do is the only sign of success. */
  void cameToRest() {
    trouble = null;
  }

  boolean mayTry() {
    long left = retryAtMillis - environment.clock().millis();
    // More than the pause is left only if the clock has been set back.
    return left <= 0 || left > pauseMillis;
  }

  /** Notes that input has been committed, so earlier failures no longer count. */
  void progressed() {
    trouble = null;
    pauseMillis = 0;
    rebuilds.clear();
    codecFailingSince = OptionalLong.empty();
  }

  /**
   * Prepares the next attempt, or throws if there should be none. The failed one must be closed.
   */
  void after(RuntimeException failure) {
    long now = environment.clock().millis();
    if (failure instanceof OperatorFailure byUser
        && blame.learnFrom(byUser, deployment.config().deadLetterFailures(), now)) {
      LOG.warn("{}. Replaying from the last commit", failure.getMessage());
      return;
    }
    if (failure instanceof RecordFailure atRecord) {
      if (atRecord.skip() != null && takeNewSkips()) {
        return;
      }
      throw withWaysOn(atRecord);
    }
    if (failure instanceof StorageException local && local.damagedTask().isPresent()) {
      int task = local.damagedTask().getAsInt();
      if (rebuilds.merge(task, 1, Integer::sum) <= MAX_REBUILDS_IN_A_ROW) {
        LOG.warn("{}. Rebuilding it from the changelog", failure.getMessage());
        environment.storage().wipe(task);
        return;
      }
      throw new MillraceException(
          failure.getMessage()
              + ", also after it was rebuilt. Nothing is lost: start with a state.dir on another disk",
          failure);
    }
    if (failure instanceof CodecUnavailableException) {
      codecFailingSince = OptionalLong.of(codecFailingSince.orElse(now));
      if (now - codecFailingSince.getAsLong() >= CODEC_PATIENCE_MILLIS) {
        throw new MillraceException(
            failure.getMessage()
                + ", and has not for two minutes. No record was skipped: start again once it is back",
            failure);
      }
    } else if (!(failure instanceof LogException ofLog && ofLog.isRetriable())) {
      throw asFatal(failure);
    }
    pauseMillis =
        Math.min(MAX_PAUSE_MILLIS, Math.max(deployment.tuning().retryMillis(), 2 * pauseMillis));
    retryAtMillis = now + pauseMillis;
    trouble =
        new Trouble(
            String.valueOf(failure.getMessage()),
            trouble == null ? Instant.ofEpochMilli(now) : trouble.since());
    LOG.warn("Going back to the last commit in {} ms: {}", pauseMillis, failure.getMessage());
  }

  /** Another instance may have stopped at the same record, and been given a skip since. */
  private boolean takeNewSkips() {
    try {
      MetaTopic meta = new MetaTopic(environment.log(), deployment.config().applicationId());
      meta.read();
      List<Skip> skips = meta.skips();
      globals.setSkips(skips);
      return blame.setSkips(skips);
    } catch (LogException e) {
      return false;
    }
  }

  private MillraceException withWaysOn(RecordFailure failure) {
    StringBuilder message =
        new StringBuilder(String.valueOf(failure.getMessage()).replaceFirst("\\.$", ""));
    if (failure instanceof OperatorFailure byUser && byUser.origin() == null) {
      message.append(whichKey(byUser.work()));
    }
    if (failure.yieldsToSetting() && !deployment.config().deadLetterFailures()) {
      message.append(". To dead-letter all such failures, start with dead.letter.failures=true");
    }
    Skip skip = failure.skip();
    if (skip != null) {
      // Last, so that it can be copied to the end of the line.
      message.append(
          ". To go on without %s, run this and start again: millrace skip --bootstrap %s --app-id %s %s"
              .formatted(
                  skip.isWholeSplit() ? "the rest of this split" : "it",
                  forShell(deployment.config().bootstrapServers()),
                  deployment.config().applicationId(),
                  skip.options()));
    }
    return new MillraceException(message.toString(), failure.getCause());
  }

  private static String forShell(String servers) {
    String plain = servers.replaceAll("[\\s']", "");
    return plain.matches("[\\w.:,/-]+") ? plain : "'" + plain + "'";
  }

  /** A key may be personal, so it is shown only where no record can stand for it. */
  private String whichKey(OperatorFailure.@Nullable Work work) {
    if (work == null) {
      return "";
    }
    if (deployment.config().deadLetterPointersOnly()) {
      return ". Its key belongs to task " + work.key().partition(deployment.width());
    }
    byte[] bytes = work.key().bytes();
    byte[] shown = Arrays.copyOf(bytes, Math.min(bytes.length, MAX_KEY_BYTES));
    String text = new String(shown, UTF_8);
    boolean isText = text.indexOf('\uFFFD') < 0 && text.equals(Printable.of(text));
    return ". Its key is "
        + (isText ? "'" + text + "'" : "0x" + HexFormat.of().formatHex(shown))
        + (shown.length < bytes.length ? ", and more" : "");
  }

  static MillraceException asFatal(Throwable failure) {
    if (failure instanceof MillraceException known) {
      return known;
    }
    if (NativeCodecs.failedToLoad(failure)) {
      return new MillraceException(NativeCodecs.advice(), failure);
    }
    boolean explained =
        failure instanceof LogException
            || failure instanceof StorageException
            || failure instanceof CorruptDataException;
    return new MillraceException(
        explained
            ? String.valueOf(failure.getMessage())
            : "A worker failed with " + failure.getClass().getName(),
        failure);
  }
}
