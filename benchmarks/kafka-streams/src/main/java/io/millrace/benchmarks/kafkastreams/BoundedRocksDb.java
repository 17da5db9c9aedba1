package io.millrace.benchmarks.kafkastreams;

import io.millrace.benchmarks.job.PaddedSum;
import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Has all stores share three quarters of the memory budget. The record cache gets the rest. */
public final class BoundedRocksDb implements RocksDBConfigSetter {
  static final long BYTES = PaddedSum.BUDGET_BYTES / 4 * 3;

  private static final Cache CACHE = new LRUCache(BYTES, -1, false, 0.2);
  private static final WriteBufferManager WRITE_BUFFERS = new WriteBufferManager(BYTES / 2, CACHE);

  @Override
  public void setConfig(String store, Options options, Map<String, Object> settings) {
    var tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(CACHE).setCacheIndexAndFilterBlocks(true);
    options.setWriteBufferManager(WRITE_BUFFERS).setTableFormatConfig(tables);
  }

  @Override
  public void close(String store, Options options) {
    // What the stores share lasts as long as the JVM.
  }
}
