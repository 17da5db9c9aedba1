package io.millrace.examples.chaos;

import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Instances;
import io.millrace.examples.cli.Narrator;
import io.millrace.examples.demo.Audit;
import io.millrace.examples.demo.Shop;
import io.millrace.examples.demo.Till;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Runs {@code orders} under one fault after another, and checks the results. One thread owns it.
 */
public final class Chaos {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "chaos",
          "[--seed N] [--minutes M]",
          """
          Runs orders in three processes on three brokers for M minutes (2 by default). It kills and
          freezes instances, deletes and damages their state, and restarts brokers. Then it checks
          the output against a plain computation. The seed picks the input and the faults.""",
          Chaos::run);

  static final int BROKERS = 3;
  static final List<String> INSTANCES = List.of("A", "B", "C");

  private static final int PARTITIONS = 6;
  private static final int CUSTOMERS = 2_000;
  private static final int ORDERS_PER_SECOND = 300;

  /** Event time runs ten times as fast as the clock, so that windows close during most faults. */
  private static final int ORDERS_PER_EVENT_SECOND = ORDERS_PER_SECOND / 10;

  /** The input and the right results are held in memory. */
  private static final int MAX_MINUTES = 60;

  static final Duration PATIENCE = Duration.ofMinutes(2);

  private interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  private final Narrator narrator;
  private final Instances instances;
  private final Audit audit;

  private Chaos(Narrator narrator, Instances instances, Audit audit) {
    this.narrator = narrator;
    this.instances = instances;
    this.audit = audit;
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments = new Arguments(words, List.of(), Set.of("--seed", "--minutes"));
    long seed =
        arguments
            .optional("--seed", Long::parseLong, "a whole number")
            .orElseGet(() -> ThreadLocalRandom.current().nextLong(1_000_000));
    Duration length =
        arguments
            .optional("--minutes", Chaos::minutes, "a number from 0.1 to " + MAX_MINUTES)
            .orElse(Duration.ofMinutes(2));
    var narrator = new Narrator(out);
    narrator.say("Seed %d. Starting %d Kafka brokers", seed, BROKERS);
    int orders = (int) length.toSeconds() * ORDERS_PER_SECOND;
    Shop shop = Shop.generate(seed, orders, CUSTOMERS, ORDERS_PER_EVENT_SECOND);
    try (var kafka = EmbeddedKafka.cluster(BROKERS)) {
      Audit.TOPICS.forEach(topic -> kafka.createTopic(topic, PARTITIONS));
      String bootstrap = kafka.bootstrapServers();
      try (var instances = new Instances(bootstrap, "shop", "io.millrace.examples.Main", "orders");
          var audit = new Audit(bootstrap, shop)) {
        try {
          var chaos = new Chaos(narrator, instances, audit);
          chaos.start(Math.floorMod(seed, 2));
          int faults;
          try (var till = new Till(bootstrap, shop, length)) {
            faults = chaos.torment(kafka, till, new Random(new SplittableRandom(seed).nextLong()));
          }
          chaos.check();
          narrator.say("OK: after %d faults, the output agrees with a plain computation.", faults);
        } catch (IOException | RuntimeException e) {
          audit.verdicts().forEach(verdict -> narrator.say("%s", verdict));
          narrator.say("Seed %d failed. The instances' logs are in %s", seed, instances.keepLogs());
          throw e;
        }
      }
    }
  }

  private static Duration minutes(String text) {
    double minutes = Double.parseDouble(text);
    if (!(minutes >= 0.1 && minutes <= MAX_MINUTES)) {
      throw new IllegalArgumentException();
    }
    return Duration.ofSeconds(Math.round(minutes * 60));
  }

  private void start(int standbys) throws IOException, InterruptedException {
    narrator.say(
        "Starting instances %s of the orders service, with standbys=%d", INSTANCES, standbys);
    instances.configure("standbys=" + standbys);
    for (String name : INSTANCES) {
      instances.start(name);
    }
    await("the instances did not come to share the work", () -> {}, instances::allAtWork);
  }

  /** Causes faults until all input has been sent. Returns how many. */
  private int torment(EmbeddedKafka kafka, Till till, Random random)
      throws IOException, InterruptedException {
    var faults = new Faults(kafka, instances, narrator, random, time -> pass(time, till));
    int count = 0;
    do {
      pass(Duration.ofMillis(random.nextInt(1_000, 4_000)), till);
      faults.strike();
      count++;
      // Otherwise the next fault hits the recovery from this one.
      if (random.nextInt(3) > 0) {
        awaitRecovery(till);
      }
    } while (!till.isDone());
    till.closeTime(PARTITIONS);
    return count;
  }

  private void awaitRecovery(Till till) throws IOException, InterruptedException {
    Duration start = narrator.elapsed();
    till.sendDue();
    int sent = till.ordersSent();
    await("the totals did not catch up", till::sendDue, () -> audit.ordersCounted() >= sent);
    narrator.say(
        "  the totals had caught up with %,d orders %,d ms later",
        sent, narrator.elapsed().minus(start).toMillis());
  }

  private void check() throws IOException, InterruptedException {
    narrator.say("All input is sent. Waiting for the last results");
    await("the output differs from the plain computation", () -> {}, audit::agrees);
    await("the instances did not come to share the work again", () -> {}, instances::allAtWork);
    for (String name : INSTANCES) {
      instances.stop(name);
    }
    audit.readToEnd();
    if (!audit.agrees()) {
      throw new IOException("wrong output followed the right results.");
    }
    audit.verdicts().forEach(verdict -> narrator.say("%s", verdict));
  }

  private void pass(Duration time, Till till) throws IOException, InterruptedException {
    Duration end = narrator.elapsed().plus(time);
    await("the clock stood still", till::sendDue, () -> narrator.elapsed().compareTo(end) >= 0);
  }

  private void await(String failure, Runnable meanwhile, Condition condition)
      throws IOException, InterruptedException {
    Duration deadline = narrator.elapsed().plus(PATIENCE);
    while (!condition.holds()) {
      if (narrator.elapsed().compareTo(deadline) > 0) {
        throw new IOException(failure + ", after " + PATIENCE.toSeconds() + " s of waiting.");
      }
      meanwhile.run();
      instances.checkAlive();
      audit.read();
    }
  }
}
