/** Rows of named, typed columns, and how Java records map to them. */
@NullMarked
package io.millrace.connectors.row;

import org.jspecify.annotations.NullMarked;
