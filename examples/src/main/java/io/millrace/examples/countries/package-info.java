/** Users by country, in batches. */
@NullMarked
package io.millrace.examples.countries;

import org.jspecify.annotations.NullMarked;
