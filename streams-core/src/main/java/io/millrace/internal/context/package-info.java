/**
 * What all the tasks of one worker share: its clock, its cache, and the commit that it is filling.
 */
@NullMarked
package io.millrace.internal.context;

import org.jspecify.annotations.NullMarked;
