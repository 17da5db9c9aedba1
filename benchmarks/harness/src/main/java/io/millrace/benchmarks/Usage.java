package io.millrace.benchmarks;

/**
 * What an engine held at one moment of a run.
 *
 * @param seconds since the harness began to watch
 * @param inputShare how much of the input it had committed, from 0 to 1
 * @param stateBytes the size of its state folder
 */
record Usage(double seconds, double inputShare, long rssBytes, long stateBytes) {}
