package io.millrace.internal.assign;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Chooses the instances that keep spare copies of each task. */
final class Standbys {
  private Standbys() {}

  /**
   * Adds up to {@code count} copies of each task to sites other than its home: in zones that have
   * none yet where there are any, then evenly, then where the best copy is already.
   */
  static void place(int count, Map<Integer, Site> homes, List<Site> sites) {
    int copies = Math.min(count, sites.size() - 1);
    double perWorker = (double) copies * homes.size() / sites.stream().mapToInt(Site::weight).sum();
    new TreeMap<>(homes)
        .forEach(
            (task, home) -> {
              List<Site> chosen = new ArrayList<>(List.of(home));
              while (chosen.size() <= copies) {
                Site best =
                    sites.stream()
                        .filter(site -> !chosen.contains(site))
                        .min(
                            Comparator.<Site, Boolean>comparing(
                                    site ->
                                        chosen.stream()
                                            .anyMatch(other -> other.zone().equals(site.zone())))
                                .thenComparing(
                                    site -> site.standbys.size() >= perWorker * site.weight())
                                .thenComparing(site -> site.copyOf(task), Comparator.reverseOrder())
                                .thenComparingDouble(
                                    site -> (site.standbys.size() + 1.0) / site.weight()))
                        .orElseThrow();
                chosen.add(best);
                best.standbys.add(task);
              }
            });
  }
}
