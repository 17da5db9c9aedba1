/** Versioned formats and the names of internal topics. */
@NullMarked
package io.millrace.internal.wire;

import org.jspecify.annotations.NullMarked;
