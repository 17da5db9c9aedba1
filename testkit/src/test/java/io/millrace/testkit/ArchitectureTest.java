package io.millrace.testkit;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the modules and the packages of the library to their order. */
class ArchitectureTest {
  private static final String ROOT = "io.millrace";

  /** Each line's packages may use only those of the lines above it. */
  private static final List<List<String>> ORDER =
      List.of(
          List.of("state"),
          List.of("windowing"),
          List.of("joins"),
          List.of("process", "status"),
          List.of("config", "connect", "query"),
          List.of("internal.log"),
          List.of("internal.wire"),
          List.of("internal.operator"),
          List.of("internal.graph"),
          List.of("internal.plan"),
          List.of("internal.upgrade", "internal.context"),
          List.of("internal.exchange"),
          List.of("internal.connector"),
          List.of("internal.assign", "internal.query"),
          List.of("internal.input"),
          List.of("internal.output", "internal.group"),
          List.of("internal.task"),
          List.of("internal.time", "internal.trigger", "internal.restore"),
          List.of("internal.chain"),
          List.of("internal.commit"),
          List.of("internal.worker"),
          List.of("internal.kafka"),
          List.of("internal.engine"),
          List.of("internal.maintenance"),
          List.of(""));

  private static final Pattern INTERNAL = Pattern.compile("io\\.millrace\\.(\\w+\\.)*internal\\b");

  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  Stream.of("testkit", "examples", "test-classes")
                      .noneMatch(name -> location.contains("/" + name + "/")))
          .importPackages(ROOT);

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    Set<String> wrong = new TreeSet<>();
    for (JavaClass user : LIBRARY) {
      String own = part(user);
      for (var dependency : user.getDirectDependenciesFromSelf()) {
        JavaClass used = dependency.getTargetClass().getBaseComponentType();
        if (used.getName().startsWith(ROOT)
            && !part(used).equals(own)
            && rank(part(used)) >= rank(own)) {
          wrong.add(user.getName() + " uses " + used.getName());
        }
      }
    }
    assertThat(LIBRARY).hasSizeGreaterThan(100);
    assertThat(wrong).isEmpty();
  }

  @Test
  void algorithmsAndTheLogsInterfacesKnowNoKafka() {
    noClasses()
        .that()
        .resideInAnyPackage(
            ROOT + ".state..", ROOT + ".windowing..", ROOT + ".joins..", ROOT + ".internal.log")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka..")
        .check(LIBRARY);
  }

  @Test
  void windowsAndJoinsKnowNoThreadsOrClocks() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".windowing..", ROOT + ".joins..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, java.time.Clock.class, java.util.concurrent.Executor.class)
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(LIBRARY);
  }

  @Test
  void theLibraryNeverExitsTheJvmOrSetsItsProperties() {
    noClasses()
        .should()
        .callMethod(System.class, "exit", int.class)
        .orShould()
        .callMethod(Runtime.class, "halt", int.class)
        .orShould()
        .callMethod(System.class, "setProperty", String.class, String.class)
        .check(LIBRARY);
  }

  /** Reads sources, since the extensions are built after this module. */
  @Test
  void everyLineIsLoggedThroughSafeLog() throws IOException {
    Set<String> loggers = new TreeSet<>();
    for (Path module : modules(Path.of(".."))) {
      if (Stream.of("examples", "benchmarks").noneMatch(name -> module.startsWith("../" + name))) {
        try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
          for (Path source : files.filter(Files::isRegularFile).toList()) {
            if (Files.readString(source).contains("getLogger(")) {
              loggers.add(source.getFileName().toString());
            }
          }
        }
      }
    }
    assertThat(loggers).as("Use SafeLog.of(...)").containsExactly("SafeLog.java");
  }

  @Test
  void noPackageSpansTwoJars() throws IOException {
    Map<Path, Set<Path>> modulesByPackage = new TreeMap<>();
    for (Path module : modules(Path.of(".."))) {
      Path sources = module.resolve("src/main/java");
      try (Stream<Path> files = Files.walk(sources)) {
        files
            .filter(Files::isRegularFile)
            .map(file -> sources.relativize(file.getParent()))
            .forEach(
                name -> modulesByPackage.computeIfAbsent(name, n -> new TreeSet<>()).add(module));
      }
    }
    assertThat(modulesByPackage)
        .containsKey(Path.of("io/millrace"))
        .allSatisfy((name, modules) -> assertThat(modules).hasSize(1));
  }

  /** Reads their sources, since they are built after this module. */
  @ParameterizedTest
  @CsvSource({
    "extensions/connectors, io.millrace.connectors.",
    "extensions/ops, io.millrace.ops.",
    "extensions/sql, io.millrace.sql.",
    "examples, io.millrace.examples."
  })
  void extensionsAndExamplesUseOnlyPublicApi(String module, String ownPackage) throws IOException {
    List<Path> sources;
    try (Stream<Path> files = Files.walk(Path.of("..", module, "src/main/java"))) {
      sources = files.filter(Files::isRegularFile).toList();
    }
    assertThat(sources).isNotEmpty();
    for (Path source : sources) {
      assertThat(INTERNAL.matcher(Files.readString(source)).results().map(MatchResult::group))
          .as(source.toString())
          .allMatch(name -> name.startsWith(ownPackage));
    }
  }

  private static List<Path> modules(Path project) throws IOException {
    try (Stream<Path> folders = Files.walk(project, 2)) {
      return folders.filter(folder -> Files.isDirectory(folder.resolve("src/main/java"))).toList();
    }
  }

  /** A module's packages are one part. In the core each package is one. */
  private static String part(JavaClass type) {
    String name = type.getPackageName().substring(ROOT.length()).replaceFirst("^\\.", "");
    return name.startsWith("internal.") ? name : name.replaceFirst("^internal$|\\..*", "");
  }

  private static int rank(String part) {
    return IntStream.range(0, ORDER.size())
        .filter(line -> ORDER.get(line).contains(part))
        .findFirst()
        .orElseThrow(() -> new AssertionError("Give the package '" + part + "' a place in ORDER"));
  }
}
