/** The byte stores under the cache: RocksDB, and memory for tests. Not API. */
@NullMarked
package io.millrace.state.internal.backend;

import org.jspecify.annotations.NullMarked;
