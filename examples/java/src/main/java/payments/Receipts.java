package payments;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Repository;

/** What has been charged. It stands for a table in the service's database. */
@Repository
public class Receipts {
  private final Set<String> ids = ConcurrentHashMap.newKeySet();

  boolean has(String id) {
    return ids.contains(id);
  }

  void add(String id) {
    ids.add(id);
  }

  void clear() {
    ids.clear();
  }
}
