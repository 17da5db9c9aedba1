/** What the examples and the benchmarks need to be commands. */
@NullMarked
package io.millrace.examples.cli;

import org.jspecify.annotations.NullMarked;
