package io.millrace.examples.demo;

import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Instances;
import io.millrace.examples.cli.Narrator;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Runs {@code orders} in two processes, kills one, and checks the results. Owned by one thread. */
public final class Demo {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "demo",
          "[--minutes N]",
          """
          Starts a broker, runs orders in two processes on generated input, kills one with kill -9,
          and checks the output against a plain computation. Needs no set-up. It prints the address of
          a status page; --minutes spreads the input over that long, to give you time to look.""",
          Demo::run);

  private static final int PARTITIONS = 4;
  private static final int ORDERS = 200_000;
  private static final int CUSTOMERS = 5_000;
  private static final int ORDERS_PER_EVENT_SECOND = 500;
  private static final Duration SENDING_TIME = Duration.ofSeconds(16);
  private static final int PROGRESS_LINES = 16;
  private static final int KILL_AFTER_ORDERS = ORDERS / 4;
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Shop shop = Shop.generate(1, ORDERS, CUSTOMERS, ORDERS_PER_EVENT_SECOND);
  private final Narrator narrator;
  private final Duration sendingTime;
  private Duration showAt = Duration.ZERO;

  private Demo(PrintWriter out, Duration sendingTime) {
    this.sendingTime = sendingTime;
    this.narrator = new Narrator(out);
  }

  private static void run(List<String> words, PrintWriter out)
      throws IOException, InterruptedException {
    var arguments = new Arguments(words, List.of(), Set.of("--minutes"));
    new Demo(
            out,
            arguments
                .optional("--minutes", Demo::minutes, "a whole number from 1 to 60")
                .orElse(SENDING_TIME))
        .run();
  }

  private static Duration minutes(String text) {
    int minutes = Integer.parseInt(text);
    if (minutes < 1 || minutes > 60) {
      throw new IllegalArgumentException();
    }
    return Duration.ofMinutes(minutes);
  }

  private void run() throws IOException, InterruptedException {
    narrator.say("Starting a Kafka broker");
    try (var kafka = EmbeddedKafka.start()) {
      Audit.TOPICS.forEach(topic -> kafka.createTopic(topic, PARTITIONS));
      String bootstrap = kafka.bootstrapServers();
      try (var instances =
              new Instances(
                  bootstrap, "shop", "io.millrace.examples.Main", "orders", "--status-port", "0");
          var audit = new Audit(bootstrap, shop)) {
        startBoth(instances, audit);
        sendAndKill(bootstrap, instances, audit);
        awaitResults(instances, audit);
        audit.verdicts().forEach(verdict -> narrator.say("%s", verdict));
        if (!audit.agrees()) {
          throw new IOException("the output differs from the plain computation.");
        }
      }
    }
    narrator.say("OK: despite the crash, the output agrees with a plain computation.");
  }

  private void startBoth(Instances instances, Audit audit)
      throws IOException, InterruptedException {
    narrator.say("Starting instances A and B of the orders service");
    instances.start("A");
    instances.start("B");
    narrator.say(
        "B's status page: %s (try the key customer-7 in totals)", instances.statusPage("B"));
    if (sendingTime.equals(SENDING_TIME)) {
      narrator.say("  For more time to look at it, run: examples/run demo --minutes 5");
    }
    Duration deadline = narrator.elapsed().plus(PATIENCE);
    while (!instances.allAtWork()) {
      if (narrator.elapsed().compareTo(deadline) > 0) {
        throw new IOException("the instances did not come to share the work.");
      }
      audit.read();
    }
  }

  private void sendAndKill(String bootstrap, Instances instances, Audit audit) throws IOException {
    narrator.say("Both have work. Sending orders and payments");
    try (var till = new Till(bootstrap, shop, sendingTime)) {
      while (!till.isDone()) {
        boolean beforeKill = till.ordersSent() < KILL_AFTER_ORDERS;
        till.sendDue();
        if (beforeKill && till.ordersSent() >= KILL_AFTER_ORDERS) {
          narrator.say(
              "kill -9 %d (instance A). B takes over when A's session ends", instances.kill("A"));
        }
        watch(instances, audit, till.ordersSent());
      }
      till.closeTime(PARTITIONS);
    }
  }

  private void awaitResults(Instances instances, Audit audit)
      throws IOException, InterruptedException {
    Duration deadline = narrator.elapsed().plus(PATIENCE);
    while (!audit.agrees() && narrator.elapsed().compareTo(deadline) < 0) {
      watch(instances, audit, ORDERS);
    }
    narrator.say("Stopping instance B");
    instances.stop("B");
    audit.readToEnd();
  }

  private void watch(Instances instances, Audit audit, int sent) throws IOException {
    instances.checkAlive();
    audit.read();
    if (narrator.elapsed().compareTo(showAt) > 0) {
      showAt = narrator.elapsed().plus(sendingTime.dividedBy(PROGRESS_LINES));
      narrator.say("  %,7d orders sent, %,7d in committed totals", sent, audit.ordersCounted());
    }
  }
}
