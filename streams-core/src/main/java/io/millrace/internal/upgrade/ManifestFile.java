package io.millrace.internal.upgrade;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Shapes;
import io.millrace.status.MillraceException;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * A manifest as users keep it beside their code. It has no width, which is a cluster's business.
 */
public record ManifestFile(
    int version,
    Map<String, Manifest.Stored> operators,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Shapes> shapes) {
  private static final int VERSION = 1;

  /** A file may leave anything out, so it is held to a manifest's checks. */
  public ManifestFile {
    shapes = new Manifest(0, 1, 0, operators, shapes).shapes();
  }

  public static String write(Plan plan) {
    Manifest manifest = Manifest.of(plan, 1, 0);
    ManifestFile file = new ManifestFile(VERSION, manifest.operators(), manifest.shapes());
    return JsonMapper.shared()
            .writerWithDefaultPrettyPrinter()
            .writeValueAsString(file)
            .replace("\r", "")
        + "\n";
  }

  /** What running the plan after the one in the file takes. */
  public static UpgradeCheck compare(String text, Plan plan) {
    return UpgradeCheck.of(List.of(read(text)), Manifest.of(plan, 1, 0), plan, source -> false);
  }

  private static Manifest read(String text) {
    ManifestFile file = null;
    try {
      file = JsonMapper.shared().readValue(text, ManifestFile.class);
    } catch (JacksonException e) {
      // Reported below.
    }
    if (file == null || file.version != VERSION) {
      throw new MillraceException(
          "This is no manifest that this release can read. Pass what Topology.manifest() gave for the deployed version");
    }
    return new Manifest(0, 1, 0, file.operators, file.shapes);
  }
}
