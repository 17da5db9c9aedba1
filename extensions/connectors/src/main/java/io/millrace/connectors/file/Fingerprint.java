package io.millrace.connectors.file;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.zip.CRC32C;

/**
 * A file's version: its size, the bytes at both ends, and its modification time. The time shows an
 * edit in the middle, for which a table reads it again. A stream ignores the time, which a copy or
 * a restore changes.
 */
final class Fingerprint {
  private static final int SAMPLE_BYTES = 1 << 16;

  private Fingerprint() {}

  static String of(Path file, BasicFileAttributes attributes) throws IOException {
    return content(file, attributes.size()) + attributes.lastModifiedTime().toMillis();
  }

  /** Of the file's first {@code size} bytes. */
  private static String content(Path file, long size) throws IOException {
    CRC32C crc = new CRC32C();
    try (InputStream in = Files.newInputStream(file)) {
      crc.update(in.readNBytes((int) Math.min(size, SAMPLE_BYTES)));
      if (size > SAMPLE_BYTES) {
        long tail = Math.min(size - SAMPLE_BYTES, SAMPLE_BYTES);
        in.skipNBytes(size - SAMPLE_BYTES - tail);
        crc.update(in.readNBytes((int) tail));
      }
    }
    return size + ":" + Long.toHexString(crc.getValue()) + ":";
  }

  static long sizeOf(String version) {
    return Long.parseLong(version.substring(0, version.indexOf(':')));
  }

  /** Whether the file still begins with what it held then. */
  static boolean startsWith(Path file, String earlier) throws IOException {
    long size = sizeOf(earlier);
    return Files.size(file) >= size && earlier.startsWith(content(file, size));
  }
}
