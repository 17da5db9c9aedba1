/** The workloads: what goes in, and what must come out, computed without any engine. */
@NullMarked
package io.millrace.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
