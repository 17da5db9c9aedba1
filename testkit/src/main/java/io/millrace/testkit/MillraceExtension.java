package io.millrace.testkit;

import io.millrace.Topology;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Gives each JUnit test a fresh {@link TestDriver}, which its {@code @BeforeEach} and
 * {@code @AfterEach} methods share, and closes it afterwards.
 *
 * <pre>{@code
 * class ClicksTest {
 *   @RegisterExtension static final MillraceExtension MILLRACE = MillraceExtension.of(topology());
 *
 *   @Test
 *   void countsClicks(TestDriver driver) {
 *     driver.input("clicks").send("ann", "/home").send("ann", "/cart");
 *     driver.output("click-counts").expectLatest(Map.of("ann", 2L));
 *   }
 * }
 * }</pre>
 *
 * <p>When any assertion fails, the waiting watermarks and the dead letters are attached to it. The
 * system property or JUnit parameter {@code millrace.broker} moves the tests to a real {@link
 * Broker}: {@code embedded}, {@code container} or {@code host:port}.
 */
public final class MillraceExtension
    implements BeforeEachCallback,
        AfterEachCallback,
        ParameterResolver,
        TestExecutionExceptionHandler {
  private final Topology topology;
  private final TestOptions options;

  private MillraceExtension(Topology topology, TestOptions options) {
    this.topology = topology;
    this.options = options;
  }

  /** An extension with the default options. */
  public static MillraceExtension of(Topology topology) {
    return of(topology, TestOptions.defaults());
  }

  public static MillraceExtension of(Topology topology, TestOptions options) {
    return new MillraceExtension(topology, options);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    TestOptions chosen =
        context
            .getConfigurationParameter("millrace.broker")
            .map(name -> options.on(brokerNamed(name)))
            .orElse(options);
    store(context).put(TestDriver.class, TestDriver.of(topology, chosen));
  }

  @Override
  public void afterEach(ExtensionContext context) {
    TestDriver driver = store(context).remove(TestDriver.class, TestDriver.class);
    if (driver != null) {
      driver.close();
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestDriver.class;
  }

  @Override
  public TestDriver resolveParameter(ParameterContext parameter, ExtensionContext context) {
    TestDriver driver = store(context).get(TestDriver.class, TestDriver.class);
    if (driver == null) {
      throw new ParameterResolutionException(
          "A TestDriver lasts for one test: take it in a test, @BeforeEach or @AfterEach method");
    }
    return driver;
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    TestDriver driver = store(context).get(TestDriver.class, TestDriver.class);
    if (failure instanceof AssertionError && driver != null) {
      try {
        String hints = driver.explain();
        if (!String.valueOf(failure.getMessage()).contains(hints)) {
          failure.addSuppressed(new Hints(hints));
        }
      } catch (RuntimeException e) {
        failure.addSuppressed(e);
      }
    }
    throw failure;
  }

  private ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(ExtensionContext.Namespace.create(this));
  }

  private static Broker brokerNamed(String name) {
    return switch (name) {
      case "embedded" -> Broker.embedded();
      case "container" -> Broker.container();
      default -> Broker.at(name);
    };
  }

  private static final class Hints extends Exception {
    private static final long serialVersionUID = 1;

    Hints(String lines) {
      super("what may have kept a result from coming\n" + lines, null, false, false);
    }
  }
}
