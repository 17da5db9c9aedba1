package io.millrace.connectors.file;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Buffers a file's bytes, and holds it open only while it adds them, so that any number can roll.
 */
final class Appender extends OutputStream {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path file;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private long size;
  private boolean closed;

  Appender(Path file) throws IOException {
    this.file = Files.createFile(file);
  }

  long size() {
    return size;
  }

  /** Makes all further calls do nothing. */
  void abandon() {
    closed = true;
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    size += length;
    if (buffer.size() + length > BUFFER_BYTES) {
      append(ByteBuffer.wrap(bytes, offset, length), false);
    } else {
      buffer.write(bytes, offset, length);
    }
  }

  @Override
  public void close() throws IOException {
    append(ByteBuffer.allocate(0), true);
    closed = true;
  }

  private void append(ByteBuffer more, boolean durably) throws IOException {
    if (closed) {
      return;
    }
    // Never created again: if the file has been cleaned away, its beginning is lost.
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.APPEND)) {
      buffer.writeTo(Channels.newOutputStream(channel));
      buffer.reset();
      while (more.hasRemaining()) {
        channel.write(more);
      }
      if (durably) {
        channel.force(true);
      }
    }
  }
}
