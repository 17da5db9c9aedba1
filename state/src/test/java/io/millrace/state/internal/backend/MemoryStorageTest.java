package io.millrace.state.internal.backend;

class MemoryStorageTest extends StorageContract {
  private final MemoryStorage disk = new MemoryStorage("disk");

  @Override
  Storage open() {
    return disk;
  }

  @Override
  void damage(int task) {
    disk.damage(task, key -> key[key.length - 1] == 77);
  }
}
