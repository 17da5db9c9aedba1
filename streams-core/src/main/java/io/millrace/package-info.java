/**
 * The fluent API: build a {@link io.millrace.Topology}, and run it with {@link
 * io.millrace.Millrace}.
 */
@NullMarked
package io.millrace;

import org.jspecify.annotations.NullMarked;
