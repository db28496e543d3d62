package payments;

import java.util.ArrayList;
import java.util.List;
import org.springframework.stereotype.Component;

/** Is unavailable for the first call. */
@Component
class FlakyGateway implements Gateway {
  private final List<String> charged = new ArrayList<>();
  private boolean available;

  @Override
  public synchronized void charge(String order) {
    if (!available) {
      available = true;
      throw new IllegalStateException("the gateway is unavailable");
    }
    charged.add(order);
  }

  synchronized List<String> charged() {
    return List.copyOf(charged);
  }

  synchronized void reset() {
    charged.clear();
    available = false;
  }
}
