package io.millrace;

import java.io.Serializable;
import java.util.function.Function;

/**
 * A function that takes a key from a value. You need not name this type: it is what the compiler
 * makes of the first argument in {@code keyBy(Order::customer, codec)}. It is never stored. Being
 * serializable only lets Millrace see which accessor it refers to, and so refuse a later version
 * that would mix stored keys with those of another field.
 */
@FunctionalInterface
public interface KeyOf<V, K> extends Function<V, K>, Serializable {}
