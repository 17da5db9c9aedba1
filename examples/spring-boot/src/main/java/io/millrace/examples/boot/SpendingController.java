package io.millrace.examples.boot;

import io.millrace.Millrace;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.TableView;
import io.millrace.status.Status;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Answers from this instance's committed state, or points to the instance that has the key. */
@RestController
class SpendingController {
  record Spent(String customer, long cents) {}

  private final TableView<String, Long> spent;

  SpendingController(Millrace millrace) {
    this.spent = millrace.table(Spending.TABLE);
  }

  @GetMapping("/spent/{customer}")
  ResponseEntity<Spent> spent(@PathVariable String customer) {
    return ResponseEntity.of(spent.get(customer).map(cents -> new Spent(customer, cents)));
  }

  @ExceptionHandler
  ResponseEntity<Void> unavailable(StateUnavailableException e, HttpServletRequest request) {
    return e.location()
        .owner()
        .filter(owner -> !owner.local())
        .flatMap(Status.Instance::address)
        .map(
            address ->
                answer(
                    HttpStatus.TEMPORARY_REDIRECT,
                    HttpHeaders.LOCATION,
                    address + request.getRequestURI()))
        .orElseGet(() -> answer(HttpStatus.SERVICE_UNAVAILABLE, HttpHeaders.RETRY_AFTER, "1"));
  }

  private static ResponseEntity<Void> answer(HttpStatus status, String header, String value) {
    return ResponseEntity.status(status).header(header, value).build();
  }
}
