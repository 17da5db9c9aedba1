/**
 * What one version of an application may do with the data of another, and what it needs of a
 * cluster.
 */
@NullMarked
package io.millrace.internal.upgrade;

import org.jspecify.annotations.NullMarked;
