package io.millrace.testkit;

import io.millrace.config.Config;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * What {@link TestOptions#withFaults} does to a driver: nothing that may change a final result. The
 * driver's thread owns it.
 */
final class Mischief {
  private static final int MAX_EXTRA_INSTANCES = 2;
  private static final int MAX_WIDTH = 7;
  private static final String TINY_BUDGET = "64k";
  private static final int MAX_FAULTS_IN_A_RUN = 6;
  private static final int MAX_SHOWN = 12;

  private final TestDriver driver;
  private final Random random;
  private final int extraInstances;
  private final Map<String, String> settings = new TreeMap<>();
  private final List<String> deeds = new ArrayList<>();
  private long sent;

  Mischief(TestDriver driver, Random random) {
    this.driver = driver;
    this.random = random;
    extraInstances = random.nextInt(MAX_EXTRA_INSTANCES + 1);
    if (random.nextBoolean()) {
      settings.put("width", String.valueOf(random.nextInt(MAX_WIDTH) + 1));
    }
    if (random.nextInt(3) == 0) {
      settings.put("memory.budget", TINY_BUDGET);
    }
  }

  int extraInstances() {
    return extraInstances;
  }

  Config vary(Config config) {
    return config.with(settings);
  }

  /** Faults grow rarer with each record, so that a short test gets some and a long one ends. */
  void afterSend() {
    if (random.nextLong(2 + sent++ / 3) != 0) {
      return;
    }
    switch (random.nextInt(6)) {
      case 0 -> deed("crash", driver::crash);
      case 1 -> deed("restart", driver::restart);
      case 2 -> deed("lost state", driver::loseLocalState);
      case 3 -> deed("replaced instance", this::replaceInstance);
      default -> deed("commit", driver::run);
    }
  }

  /** A connector's records are not sent, so the faults come after so many steps instead. */
  void duringRun() {
    for (int fault = 0;
        fault < MAX_FAULTS_IN_A_RUN && driver.work(random.nextInt(8 << fault));
        fault++) {
      switch (random.nextInt(3)) {
        case 0 -> deed("crash", driver::crash);
        case 1 -> deed("lost state", driver::loseLocalState);
        default -> deed("replaced instance", this::replaceInstance);
      }
    }
  }

  private void replaceInstance() {
    driver.addInstance();
    driver.crashInstance();
  }

  String describe() {
    return "  Extra instances: %d. Settings: %s. After these records: %s%s\n"
        .formatted(
            extraInstances,
            settings,
            deeds.stream().limit(MAX_SHOWN).toList(),
            deeds.size() > MAX_SHOWN ? " and more" : "");
  }

  private void deed(String name, Runnable action) {
    deeds.add(sent + ": " + name);
    action.run();
  }
}
