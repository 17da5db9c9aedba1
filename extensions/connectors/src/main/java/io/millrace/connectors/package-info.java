/** Sources and sinks for files, sockets and databases. */
@NullMarked
package io.millrace.connectors;

import org.jspecify.annotations.NullMarked;
