import java.time.Duration;

/** What a script needs of a cluster besides its sockets. Nodes are numbered from 1. */
interface Cluster {
  String name();

  int nodes();

  int port(int node);

  void stop(int node) throws Exception;

  void start(int node) throws Exception;

  /** Returns once the node has loaded the coordinator's state. */
  void move(Coordinator coordinator, int node) throws Exception;

  /** Makes sure that the next node can take over if the coordinator's node stops. */
  void replicate(Coordinator coordinator) throws Exception;

  /** Ages committed offsets and empty groups, and drops those that have expired. */
  void advance(Duration time) throws Exception;

  /** Returns once every running node has acted on all that the controller has decided. */
  void awaitMetadata() throws Exception;
}
