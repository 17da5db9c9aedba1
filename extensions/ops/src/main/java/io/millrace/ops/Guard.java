package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import io.millrace.status.MillraceException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who may see an application's data. Immutable. */
final class Guard {
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile(
          "(localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1])(:\\d{1,5})?",
          Pattern.CASE_INSENSITIVE);
  private static final String BEARER = "Bearer ";

  private final @Nullable String token;

  /** Throws unless the address is loopback or there is a token. */
  Guard(InetAddress address, @Nullable String token) {
    if (token == null && !address.isLoopbackAddress()) {
      throw new MillraceException(
          "The status server would be open to anyone who can reach "
              + address.getHostAddress()
              + ". Give it a token, or leave it on loopback");
    }
    this.token = token;
  }

  /** What the application's other instances ask for. */
  Optional<String> authorization() {
    return Optional.ofNullable(token).map(secret -> BEARER + secret);
  }

  /** Empty if the request may go on. */
  Optional<Reply.Refusal> objection(Headers request) {
    if (token != null) {
      String given = only("Authorization", request);
      // isEqual takes a time that only its first argument's length decides.
      return given.regionMatches(true, 0, BEARER, 0, BEARER.length())
              && MessageDigest.isEqual(
                  given.substring(BEARER.length()).getBytes(UTF_8), token.getBytes(UTF_8))
          ? Optional.empty()
          : Optional.of(
              new Reply.Refusal(
                  401, "Send the server's token, as 'Authorization: Bearer <token>'"));
    }
    // A site whose name has been rebound to loopback still sends that name.
    if (!LOOPBACK_HOST.matcher(only("Host", request)).matches()) {
      return Optional.of(
          new Reply.Refusal(
              403,
              "Without a token, this server answers only to localhost and loopback addresses"));
    }
    // Another site cannot read an answer, but could time a lookup.
    return only("Sec-Fetch-Site", request).endsWith("-site")
            && !only("Sec-Fetch-Dest", request).equals("document")
        ? Optional.of(new Reply.Refusal(403, "Other sites may not use this server"))
        : Optional.empty();
  }

  private static String only(String name, Headers request) {
    List<String> values = request.getOrDefault(name, List.of());
    return values.size() == 1 ? values.get(0) : "";
  }
}
