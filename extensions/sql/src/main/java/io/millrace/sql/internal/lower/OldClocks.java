package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.function.JavaFunction;
import io.millrace.sql.internal.plan.LocalWindows;
import io.millrace.sql.internal.plan.WindowScan;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import io.millrace.windowing.Windows;
import java.time.Instant;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.function.LongPredicate;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;

/**
 * Windows of one length are placed by a zone's offset in 1970. An earlier offset may differ from it
 * by a part of the slide, and then a row of that time fails, rather than go in a shifted window.
 */
final class OldClocks {
  private static final String GUARD = "ON THE CLOCK";

  private OldClocks() {}

  static Relation guarded(Relation rows, WindowScan scan) {
    RexNode time = rows.column(scan.time());
    ZoneRules rules = LocalWindows.zoneOf(time.getType(), rows.query().zone()).getRules();
    if (!(scan.windows() instanceof Windows.Hopping windows)) {
      return rows;
    }
    LongPredicate fits =
        millis -> (aheadMillis(rules, millis) - aheadMillis(rules, 0)) % windows.slideMillis() == 0;
    if (rules.getTransitions().stream()
        .allMatch(change -> fits.test(change.getInstant().toEpochMilli() - 1))) {
      return rows;
    }
    JavaFunction guard =
        new JavaFunction(
            GUARD,
            Types.of(boolean.class),
            List.of(time.getType()),
            unused ->
                values -> {
                  if (values[0] instanceof Long millis
                      && millis < 0
                      && !(fits.test(millis)
                          && fits.test(windows.startMillis(windows.firstWindow(millis)))
                          && fits.test(windows.endMillis(windows.lastWindow(millis)) - 1))) {
                    throw new CodecException(
                        "a time is before 1970, when the zone had an offset that puts these windows off its clocks. CAST it to TIMESTAMP, and window that");
                  }
                  return true;
                });
    return rows.filter(List.of(Types.REX.makeCall(guard, time)));
  }

  /** It is no filter of the user's, and so is left out of the labels of state. */
  static boolean isGuard(RexNode condition) {
    return condition instanceof RexCall call && call.getOperator().getName().equals(GUARD);
  }

  private static long aheadMillis(ZoneRules rules, long millis) {
    return 1000L * rules.getOffset(Instant.ofEpochMilli(millis)).getTotalSeconds();
  }
}
