/** SQL over files and topics, from the command line. */
@NullMarked
package io.millrace.examples.sql;

import org.jspecify.annotations.NullMarked;
