/** What user code is handed while it processes records. */
@NullMarked
package io.millrace.process;

import org.jspecify.annotations.NullMarked;
