/** Clickstream sessions, rolled up by local day. */
@NullMarked
package io.millrace.examples.clicks;

import org.jspecify.annotations.NullMarked;
