/** One slice of the topology: reading its partitions, restoring its state, and running it. */
@NullMarked
package io.millrace.internal.task;

import org.jspecify.annotations.NullMarked;
