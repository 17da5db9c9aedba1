package io.millrace.examples.chaos;

import io.millrace.examples.cli.Instances;
import io.millrace.examples.cli.Narrator;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Deals out faults from a shuffled deck, so that every kind comes up. Owned by one thread. */
final class Faults {
  /** Keeps the input flowing while a fault lasts. */
  interface Pause {
    void pass(Duration time) throws IOException, InterruptedException;
  }

  private enum Kind {
    KILL,
    KILL_ALL,
    FREEZE,
    DELETE_STATE,
    CORRUPT_STATE,
    RESTART_BROKER
  }

  /** The library's default. */
  private static final int SESSION_MILLIS = 6_000;

  private static final Duration MOMENT = Duration.ofMillis(100);
  private static final Duration TIME_TO_RESTORE = Duration.ofSeconds(2);

  private final EmbeddedKafka kafka;
  private final Instances instances;
  private final Narrator narrator;
  private final Random random;
  private final Pause pause;
  private final List<Kind> deck = new ArrayList<>();

  Faults(EmbeddedKafka kafka, Instances instances, Narrator narrator, Random random, Pause pause) {
    this.kafka = kafka;
    this.instances = instances;
    this.narrator = narrator;
    this.random = random;
    this.pause = pause;
  }

  /** Causes the next fault, and returns once whatever it ended has been started again. */
  void strike() throws IOException, InterruptedException {
    if (deck.isEmpty()) {
      deck.addAll(List.of(Kind.values()));
      Collections.shuffle(deck, random);
    }
    String name = Chaos.INSTANCES.get(random.nextInt(Chaos.INSTANCES.size()));
    switch (deck.remove(0)) {
      case KILL -> kill(name);
      case KILL_ALL -> killAll();
      case FREEZE -> freeze(name);
      case DELETE_STATE -> deleteState(name);
      case CORRUPT_STATE -> corruptState(name);
      case RESTART_BROKER -> restartBroker(random.nextInt(Chaos.BROKERS));
    }
  }

  private void kill(String name) throws IOException, InterruptedException {
    Duration down = Duration.ofMillis(random.nextInt(2 * SESSION_MILLIS));
    narrator.say("kill -9 instance %s, for %,d ms", name, down.toMillis());
    instances.kill(name);
    pause.pass(down);
    instances.start(name);
  }

  private void killAll() throws IOException {
    narrator.say("kill -9 every instance");
    Chaos.INSTANCES.forEach(instances::kill);
    for (String name : Chaos.INSTANCES) {
      instances.start(name);
    }
  }

  /** The instance wakes as a zombie: its tasks have moved, and it does not know yet. */
  private void freeze(String name) throws IOException, InterruptedException {
    awaitAllAtWork();
    Duration frozen = Duration.ofMillis(SESSION_MILLIS + random.nextInt(1_000, SESSION_MILLIS));
    narrator.say("SIGSTOP instance %s, for %,d ms", name, frozen.toMillis());
    instances.signal(name, "STOP");
    pause.pass(frozen);
    instances.signal(name, "CONT");
  }

  private void deleteState(String name) throws IOException {
    narrator.say("kill -9 instance %s, and delete its state folder", name);
    instances.kill(name);
    instances.deleteState(name);
    instances.start(name);
  }

  /** A clean stop puts all state in files, where the damage can reach it. */
  private void corruptState(String name) throws IOException, InterruptedException {
    awaitAllAtWork();
    instances.stop(name);
    List<String> deeds = Vandal.damage(instances.stateFolder(name), new Random(random.nextLong()));
    narrator.say("Stopped instance %s, and damaged its state: %s", name, deeds);
    instances.start(name);
  }

  /** An instance that has only just started has no tasks to lose, and no state. */
  private void awaitAllAtWork() throws IOException, InterruptedException {
    Duration deadline = narrator.elapsed().plus(Chaos.PATIENCE);
    while (!instances.allAtWork()) {
      if (narrator.elapsed().compareTo(deadline) > 0) {
        throw new IOException("the instances did not come to share the work again.");
      }
      pause.pass(MOMENT);
    }
    pause.pass(TIME_TO_RESTORE);
  }

  private void restartBroker(int broker) throws IOException, InterruptedException {
    Duration down = Duration.ofMillis(random.nextInt(2 * SESSION_MILLIS));
    narrator.say("kill -9 broker %d, for %,d ms", broker, down.toMillis());
    kafka.kill(broker);
    pause.pass(down);
    var restart = CompletableFuture.runAsync(() -> kafka.restart(broker));
    while (!restart.isDone()) {
      pause.pass(MOMENT);
    }
    restart.join();
  }
}
