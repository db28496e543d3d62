/** What a script needs of a cluster besides its sockets. Nodes are numbered from 1. */
interface Cluster {
  String name();

  int nodes();

  int port(int node);

  void stop(int node) throws Exception;

  void start(int node) throws Exception;

  /** Returns once every running node has acted on all that the controller has decided. */
  void awaitMetadata() throws Exception;

  /** The leader of the key's partition of an internal topic, which both clusters lay out alike. */
  default int coordinator(String key) {
    return Math.abs(key.hashCode() % 50) % nodes() + 1;
  }
}
