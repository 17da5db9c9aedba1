/** File formats: text, CSV, JSON Lines, Avro and Parquet. They need no running application. */
@NullMarked
package io.millrace.connectors.format;

import org.jspecify.annotations.NullMarked;
