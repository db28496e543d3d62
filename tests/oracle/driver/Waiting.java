import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Kafka does much in the background, so the driver polls for conditions. */
final class Waiting {
  static final Duration LIMIT = Duration.ofSeconds(120);

  static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    for (long pauseMs = 1; !condition.call(); pauseMs = Math.min(pauseMs + 1, 50)) {
      if (System.nanoTime() > deadline) throw new TimeoutException("waited in vain until " + what);
      Thread.sleep(pauseMs);
    }
  }
}
