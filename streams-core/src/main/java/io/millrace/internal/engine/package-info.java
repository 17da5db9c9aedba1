/** Start-up, wiring and lifecycle. */
@NullMarked
package io.millrace.internal.engine;

import org.jspecify.annotations.NullMarked;
