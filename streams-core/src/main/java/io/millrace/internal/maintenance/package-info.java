/** Work on an application that has stopped: drain, resize, seed, clean up and reset. */
@NullMarked
package io.millrace.internal.maintenance;

import org.jspecify.annotations.NullMarked;
