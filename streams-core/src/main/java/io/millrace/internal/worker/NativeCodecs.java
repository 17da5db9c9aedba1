package io.millrace.internal.worker;

import java.util.Objects;
import java.util.stream.Stream;

/** Tells why a compression codec of Kafka's clients does not load, which their errors do not. */
final class NativeCodecs {
  private static final int MAX_CAUSES = 16;

  private NativeCodecs() {}

  static boolean failedToLoad(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .filter(cause -> cause instanceof Error && !(cause instanceof VirtualMachineError))
        .flatMap(cause -> Stream.of(cause.getStackTrace()))
        .map(StackTraceElement::getClassName)
        .anyMatch(
            name ->
                name.startsWith("com.github.luben.zstd.") || name.startsWith("org.xerial.snappy."));
  }

  static String advice() {
    return "Records are compressed with zstd or snappy, whose native library cannot be loaded from "
        + System.getProperty("java.io.tmpdir")
        + ". No record was skipped: point -Djava.io.tmpdir at a folder that is writable and not mounted noexec";
  }
}
