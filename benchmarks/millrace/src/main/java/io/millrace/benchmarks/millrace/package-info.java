/** The benchmark's jobs on Millrace. */
@NullMarked
package io.millrace.benchmarks.millrace;

import org.jspecify.annotations.NullMarked;
