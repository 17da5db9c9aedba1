package io.millrace.examples.compatibility.rolling;

import io.millrace.examples.cli.Feed;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends records on a thread of its own. It slows down as it nears a limit, so that input flows
 * throughout a step of any length, and some is left for the next. Thread-safe.
 */
final class Trickle implements AutoCloseable {
  private static final long TICK_MILLIS = 20;
  private static final double SHARE_PER_TICK = 0.002;

  private final List<ProducerRecord<byte[], byte[]>> records;
  private final Feed feed;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private double limit;
  private double due;
  private int sent;

  Trickle(String bootstrap, List<ProducerRecord<byte[], byte[]>> records) {
    this.records = records;
    this.feed = new Feed(bootstrap);
    var unused = thread.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  synchronized void approach(double fraction) {
    limit = fraction * records.size();
  }

  synchronized int sent() {
    return sent;
  }

  synchronized void sendTheRest() {
    limit = records.size();
    due = limit;
    tick();
  }

  private synchronized void tick() {
    due += (limit - due) * SHARE_PER_TICK;
    while (sent < due) {
      feed.send(records.get(sent++));
    }
  }

  @Override
  public synchronized void close() {
    thread.shutdown();
    feed.close();
  }
}
