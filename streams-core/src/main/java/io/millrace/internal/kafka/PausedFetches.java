package io.millrace.internal.kafka;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Tells which paused partitions must give up what the consumer has fetched for them. Its reader
 * owns it.
 *
 * <p>The consumer keeps a paused partition's part of a response, and with it the whole response.
 * That cannot be seen from outside, so this goes by an upper estimate. The responses since a pause
 * hold what has been read since then, and one part for each partition that has been paused since.
 * Partitions that were paused at the same time share one response from each broker.
 */
final class PausedFetches {
  /** How much had been read when a partition was paused. */
  private record Moment(long polls, long bytes) {}

  private final long limitBytes;
  private final long partBytes;
  private final long responsesBytes;
  private final Map<TopicPartition, Moment> oldestFirst = new LinkedHashMap<>();
  private Moment now = new Moment(0, 0);

  PausedFetches(ReadLimits limits) {
    this.limitBytes = limits.pausedBytes();
    this.partBytes = Math.min(limits.partitionFetchBytes(), limits.fetchBytes());
    this.responsesBytes = (long) limits.fetchBytes() * limits.brokers();
  }

  void add(TopicPartition paused) {
    oldestFirst.putIfAbsent(paused, now);
  }

  void remove(TopicPartition partition) {
    oldestFirst.remove(partition);
  }

  void polled(long bytes) {
    now = new Moment(now.polls + 1, now.bytes + bytes);
  }

  /** Removes and returns those past the limit. One without lag holds nothing. */
  List<TopicPartition> takeExcess(Predicate<TopicPartition> hasLag) {
    if (oldestFirst.isEmpty()) {
      return List.of();
    }
    var newestFirst = new ArrayList<>(oldestFirst.entrySet());
    Collections.reverse(newestFirst);
    List<TopicPartition> excess = new ArrayList<>();
    Moment moment = now;
    long ofMoment = 0;
    long ofLater = 0;
    for (var paused : newestFirst) {
      if (!paused.getValue().equals(moment)) {
        moment = paused.getValue();
        ofLater += ofMoment;
        ofMoment = 0;
      }
      if (hasLag.test(paused.getKey())) {
        ofMoment = Math.min(responsesBytes, ofMoment + partBytes);
        if (ofMoment + ofLater + now.bytes - moment.bytes > limitBytes) {
          excess.add(paused.getKey());
        }
      }
    }
    excess.forEach(oldestFirst::remove);
    return excess;
  }
}
