package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.status.Listener;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.TriggerProgress;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Runs one {@link HeapShape}'s job on the default settings, until standard input ends. It writes a
 * line to standard output as it starts to run, and for each commit that took input.
 */
public final class CappedJob {
  private CappedJob() {}

  /**
   * Takes the shape, its size, the broker, the application's id, its inputs' prefix and a folder.
   */
  public static void main(String[] args) throws IOException {
    HeapShape shape = HeapShape.byName().get(args[0]);
    shape = requireNonNull(shape != null ? shape : QuotaSweep.SHAPES.get(args[0]));
    Topology.Builder topology = Topology.builder();
    shape
        .job()
        .build(Integer.parseInt(args[1]), new Inputs(topology, args[4]))
        .to(Sink.kafka(CappedRuns.outputOf(args[3]), Codec.string(), Item.JSON));
    Config config = Config.of(args[3], args[2]).withStateDir(Path.of(args[5]));
    try (Millrace unused = Millrace.start(topology.build(), config, new Reporter())) {
      System.in.readAllBytes();
    }
    System.exit(0);
  }

  private static final class Reporter implements Listener {
    @Override
    public void stateChanged(RunState from, RunState to) {
      if (from == RunState.STARTING) {
        System.out.println(to);
      }
    }

    @Override
    public void progressed(TriggerProgress progress) {
      if (progress.recordsIn() > 0) {
        System.out.println(progress.recordsIn());
      }
    }

    @Override
    public void failed(MillraceException cause) {
      System.err.println(cause.getMessage());
      Runtime.getRuntime().halt(1);
    }
  }
}
