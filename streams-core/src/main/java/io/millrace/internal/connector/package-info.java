/** Calling source and sink connectors off the worker's thread, with bounded queues and retries. */
@NullMarked
package io.millrace.internal.connector;

import org.jspecify.annotations.NullMarked;
