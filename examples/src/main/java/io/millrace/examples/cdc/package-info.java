/** Change data capture: two database tables, joined by foreign key into one view. */
@NullMarked
package io.millrace.examples.cdc;

import org.jspecify.annotations.NullMarked;
