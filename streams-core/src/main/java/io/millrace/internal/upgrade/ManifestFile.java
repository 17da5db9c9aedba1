package io.millrace.internal.upgrade;

import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.status.MillraceException;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * A manifest as users keep it beside their code. It has no width, which is a cluster's business.
 */
public record ManifestFile(int version, Map<String, Manifest.Stored> operators) {
  private static final int VERSION = 1;

  public static String write(Plan plan) {
    ManifestFile file = new ManifestFile(VERSION, Manifest.of(plan, 1, 0).operators());
    return JsonMapper.shared()
            .writerWithDefaultPrettyPrinter()
            .writeValueAsString(file)
            .replace("\r", "")
        + "\n";
  }

  /** What running the plan after the one in the file takes. */
  public static Change compare(String text, Plan plan) {
    ManifestFile file = null;
    try {
      file =
          JsonMapper.shared()
              .readerFor(ManifestFile.class)
              .with(
                  DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                  DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
              .readValue(text);
    } catch (JacksonException e) {
      // Reported below.
    }
    if (file == null || file.version != VERSION || file.operators.containsValue(null)) {
      throw new MillraceException(
          "This is no manifest that this release can read. Pass what Topology.manifest() gave for the deployed version");
    }
    return Change.of(
        List.of(new Manifest(0, 1, 0, file.operators)),
        Manifest.of(plan, 1, 0),
        plan,
        source -> false);
  }
}
