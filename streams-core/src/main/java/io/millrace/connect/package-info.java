/** Where records come from and where they go. */
@NullMarked
package io.millrace.connect;

import org.jspecify.annotations.NullMarked;
