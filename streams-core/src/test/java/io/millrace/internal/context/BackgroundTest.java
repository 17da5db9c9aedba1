package io.millrace.internal.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BackgroundTest {
  @Test
  void anInterruptedWorkerStillWaitsForTheJobThatItAbandons() {
    var background = new Background(job -> new Thread(job).start());
    var begun = new CompletableFuture<Boolean>();
    var ended = new CompletableFuture<Boolean>();
    background.start(
        () -> {
          begun.complete(true);
          return ended.completeOnTimeout(true, 100, TimeUnit.MILLISECONDS).join();
        },
        unused -> {});
    begun.join();

    boolean stillInterrupted;
    Thread.currentThread().interrupt();
    try {
      background.abandon();
    } finally {
      stillInterrupted = Thread.interrupted();
    }

    assertThat(ended).isDone();
    assertThat(background.isBusy()).isFalse();
    assertThat(stillInterrupted).isTrue();
  }

  @Test
  @Timeout(30)
  void aJobThatBlocksIsInterruptedWhenItIsAbandonedAfterAWait() throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(1);
    AtomicBoolean interrupted = new AtomicBoolean();
    Background blocking = new Background(job -> new Thread(job).start());
    blocking.start(
        () -> {
          begun.countDown();
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            interrupted.set(true);
          }
          return 0;
        },
        result -> {});
    begun.await();

    blocking.abandonAfter(Duration.ofMillis(1));

    assertThat(interrupted).isTrue();
    assertThat(blocking.isBusy()).isFalse();
  }
}
