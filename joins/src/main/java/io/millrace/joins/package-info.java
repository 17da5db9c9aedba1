/** How close in time two events must be to be joined. */
@NullMarked
package io.millrace.joins;

import org.jspecify.annotations.NullMarked;
