/** Counts the words of a text file, by way of Kafka. */
@NullMarked
package io.millrace.examples.wordcount;

import org.jspecify.annotations.NullMarked;
