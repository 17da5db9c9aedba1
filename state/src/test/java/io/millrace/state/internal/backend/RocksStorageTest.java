package io.millrace.state.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class RocksStorageTest extends StorageContract {
  @TempDir Path folder;

  @Override
  Storage open() {
    return new RocksStorage(folder, 0);
  }

  @Override
  void damage(int task) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("task-" + task))) {
      Path table = files.filter(file -> file.toString().endsWith(".sst")).findFirst().orElseThrow();
      byte[] bytes = Files.readAllBytes(table);
      bytes[bytes.length / 2] ^= 1;
      Files.write(table, bytes);
    }
  }

  @Test
  void aFolderInUseIsRefusedByName() {
    try (Storage unused = open()) {
      assertThatThrownBy(this::open)
          .isInstanceOf(StorageException.class)
          .hasMessageContainingAll(
              folder.getFileName().toString(), "locked by another running instance");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNewFolderAndOneThatWasOpenAreTheOwnersAlone() throws IOException {
    var open = PosixFilePermissions.fromString("rwxr-xr-x");
    Files.setPosixFilePermissions(folder, open);
    Path earlier =
        Files.setPosixFilePermissions(Files.createDirectory(folder.resolve("earlier")), open);
    for (Path state : List.of(folder.resolve("new"), earlier)) {
      new RocksStorage(state, 0).close();
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(state)))
          .isEqualTo("rwx------");
    }
    assertThat(Files.getPosixFilePermissions(folder)).isEqualTo(open);
  }

  @Test
  void aFileInPlaceOfTheFolderIsRefusedByName() throws IOException {
    Path file = Files.createFile(folder.resolve("not-a-folder"));

    assertThatThrownBy(() -> new RocksStorage(file, 0))
        .hasMessageContainingAll("not-a-folder", "cannot be used");
  }

  @Test
  void damagedFilesAreReportedAsThatTasksDamage() throws IOException {
    try (Storage storage = open();
        Backend backend = storage.open(2)) {
      backend.write(oneEntry());
      backend.flush();
    }
    try (Stream<Path> files = Files.list(folder.resolve("task-2"))) {
      Path table = files.filter(file -> file.toString().endsWith(".sst")).findFirst().orElseThrow();
      Files.write(table, new byte[(int) Files.size(table)]);
    }

    try (Storage storage = open()) {
      assertThatThrownBy(
              () -> {
                try (Backend backend = storage.open(2)) {
                  backend.get(new byte[] {1});
                }
              })
          .isInstanceOfSatisfying(
              StorageException.class, e -> assertThat(e.damagedTask()).hasValue(2));
    }
  }
}
