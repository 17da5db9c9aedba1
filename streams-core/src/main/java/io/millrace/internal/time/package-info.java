/** Moving event time and write time through a worker's tasks. */
@NullMarked
package io.millrace.internal.time;

import org.jspecify.annotations.NullMarked;
