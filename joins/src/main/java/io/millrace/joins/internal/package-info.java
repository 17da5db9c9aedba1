/** Join algorithms, as layouts over keyed state. They know no Kafka, threads or clocks. Not API. */
@NullMarked
package io.millrace.joins.internal;

import org.jspecify.annotations.NullMarked;
