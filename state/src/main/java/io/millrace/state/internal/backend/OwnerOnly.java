package io.millrace.state.internal.backend;

import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/**
 * Closes a folder to all but its owner. RocksDB makes its files under the process's umask, which a
 * library cannot set, so the folder above them is what guards them.
 */
final class OwnerOnly {
  private static final Set<PosixFilePermission> OWNER =
      PosixFilePermissions.fromString("rwx------");

  private OwnerOnly() {}

  /**
   * Makes the folder if need be, and gives its real path. The folders above it stay as they are.
   */
  static Path folder(Path folder) throws IOException {
    Path real = Files.createDirectories(folder).toRealPath();
    var posix = Files.getFileAttributeView(real, PosixFileAttributeView.class);
    var acl = Files.getFileAttributeView(real, AclFileAttributeView.class);
    if (posix != null) {
      close(posix);
    } else if (acl != null) {
      acl.setAcl(
          List.of(
              AclEntry.newBuilder()
                  .setType(AclEntryType.ALLOW)
                  .setPrincipal(acl.getOwner())
                  .setPermissions(AclEntryPermission.values())
                  .setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                  .build()));
    }
    return real;
  }

  private static void close(PosixFileAttributeView folder) throws IOException {
    try {
      folder.setPermissions(OWNER);
    } catch (IOException e) {
      // Another user owns it, and may have let this one in by its group, as a volume's mount does.
      if (folder.readAttributes().permissions().contains(OTHERS_EXECUTE)) {
        throw new IOException("it is open to all users, and only its owner can change that", e);
      }
    }
  }
}
