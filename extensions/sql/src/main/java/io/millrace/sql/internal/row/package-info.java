/** Values and rows: their types, and their forms in state, JSON and Java. Not API. */
@NullMarked
package io.millrace.sql.internal.row;

import org.jspecify.annotations.NullMarked;
