package io.millrace.status;

import java.util.Map;

/**
 * One value of one instance.
 *
 * <pre>{@code
 * for (Metric metric : app.metrics()) {
 *   System.out.println(metric.measure().id() + metric.tags() + " " + metric.value());
 * }
 * }</pre>
 *
 * @param tags a value for each of {@link Measure#tags()}
 * @param value NaN while it is not known
 */
public record Metric(Measure measure, Map<String, String> tags, double value) {}
