package io.millrace.examples.chaos;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Damages the files of a state folder, as a failing disk would. */
final class Vandal {
  private static final int MAX_FILES = 4;

  private Vandal() {}

  /** Flips a bit in, shortens or deletes a few of the databases' files, and says what it did. */
  static List<String> damage(Path folder, RandomGenerator random) throws IOException {
    List<Path> files = new ArrayList<>();
    if (Files.exists(folder)) {
      try (Stream<Path> all = Files.walk(folder)) {
        all.filter(Vandal::holdsState).sorted().forEach(files::add);
      }
    }
    List<String> deeds = new ArrayList<>();
    for (int left = random.nextInt(MAX_FILES) + 1; left > 0 && !files.isEmpty(); left--) {
      Path file = files.remove(random.nextInt(files.size()));
      deeds.add(
          damageFile(file, random)
              + " "
              + file.subpath(file.getNameCount() - 2, file.getNameCount()));
    }
    return deeds;
  }

  private static boolean holdsState(Path file) {
    return file.getFileName().toString().matches(".*\\.sst|MANIFEST-.*|CURRENT")
        && file.toFile().length() > 0;
  }

  private static String damageFile(Path file, RandomGenerator random) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(4)) {
      case 0 -> {
        Files.delete(file);
        return "deleted";
      }
      case 1 -> {
        Files.write(file, Arrays.copyOf(bytes, at));
        return "shortened";
      }
      default -> {
        bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        Files.write(file, bytes);
        return "flipped a bit in";
      }
    }
  }
}
