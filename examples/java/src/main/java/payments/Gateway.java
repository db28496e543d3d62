package payments;

/** Takes a customer's money. It throws if it is unavailable, and has then taken none. */
public interface Gateway {
  void charge(String order);
}
