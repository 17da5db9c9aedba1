package io.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.examples.cdc.OrderViews;
import io.millrace.examples.chaos.Chaos;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.UsageException;
import io.millrace.examples.clicks.Clickstream;
import io.millrace.examples.countries.UsersByCountry;
import io.millrace.examples.demo.Demo;
import io.millrace.examples.earthquakes.Earthquakes;
import io.millrace.examples.flights.FlightsArchive;
import io.millrace.examples.flights.FlightsEtl;
import io.millrace.examples.fraud.CardFraud;
import io.millrace.examples.orders.OrdersApp;
import io.millrace.examples.sql.SqlCommand;
import io.millrace.examples.wordcount.NetworkWordCount;
import io.millrace.examples.wordcount.WordCount;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;

/**
 * The command {@code examples/run}. It exits with 1 on a failure, and 2 on a mistake in its use.
 */
public final class Main {
  private static final List<Example> EXAMPLES =
      List.of(
          Demo.EXAMPLE,
          WordCount.EXAMPLE,
          NetworkWordCount.EXAMPLE,
          Earthquakes.EXAMPLE,
          CardFraud.EXAMPLE,
          Clickstream.EXAMPLE,
          OrdersApp.EXAMPLE,
          OrderViews.EXAMPLE,
          UsersByCountry.EXAMPLE,
          FlightsEtl.EXAMPLE,
          FlightsArchive.EXAMPLE,
          SqlCommand.EXAMPLE,
          Chaos.EXAMPLE);

  private Main() {}

  /** Runs the command. */
  public static void main(String[] args) throws InterruptedException {
    var out = new PrintWriter(System.out, false, UTF_8);
    var err = new PrintWriter(System.err, true, UTF_8);
    int exitCode = run(List.of(args), out, err);
    out.flush();
    System.exit(exitCode);
  }

  static int run(List<String> words, PrintWriter out, PrintWriter err) throws InterruptedException {
    String name = words.isEmpty() ? "" : words.get(0);
    Optional<Example> example =
        EXAMPLES.stream().filter(each -> each.name().equals(name)).findFirst();
    String usage =
        example
            .map(Example::usage)
            .orElse(EXAMPLES.stream().map(Example::usage).collect(Collectors.joining("\n")));
    if (words.contains("--help") || words.contains("-h")) {
      out.print(usage);
      return 0;
    }
    try {
      String mistake = name.isEmpty() ? "Name an example." : "There is no example " + name + ".";
      example
          .orElseThrow(() -> new UsageException(mistake))
          .body()
          .run(words.subList(1, words.size()), out);
      return 0;
    } catch (UsageException | ConfigException | InvalidPathException e) {
      err.println(e.getMessage() + "\n\n" + usage.stripTrailing());
      return 2;
    } catch (IOException | UncheckedIOException | MillraceException | KafkaException e) {
      err.println(name + " failed: " + e.getMessage());
      return 1;
    }
  }
}
