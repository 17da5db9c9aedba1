/**
 * The harness: it loads input, runs each engine in a JVM of its own, checks the output and reports.
 */
@NullMarked
package io.millrace.benchmarks;

import org.jspecify.annotations.NullMarked;
