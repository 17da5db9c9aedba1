/** The logical topology, as the fluent API records it. */
@NullMarked
package io.millrace.internal.graph;

import org.jspecify.annotations.NullMarked;
