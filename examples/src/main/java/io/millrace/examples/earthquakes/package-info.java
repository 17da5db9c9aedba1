/** Event time on real data: earthquakes that are reported out of order. */
@NullMarked
package io.millrace.examples.earthquakes;

import org.jspecify.annotations.NullMarked;
