/** What sources and sinks declare, as the engine reads it. Not API. */
@NullMarked
package io.millrace.connect.internal;

import org.jspecify.annotations.NullMarked;
