/** What the formats and the database connectors share. Not API. */
@NullMarked
package io.millrace.connectors.internal;

import org.jspecify.annotations.NullMarked;
