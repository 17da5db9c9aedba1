/** Which worker runs which task, as a pure function. */
@NullMarked
package io.millrace.internal.assign;

import org.jspecify.annotations.NullMarked;
