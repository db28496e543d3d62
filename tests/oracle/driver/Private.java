/** Reaches the private fields of Kafka's servers, along a path of names. */
final class Private {
  static Object get(Object owner, String... path) throws ReflectiveOperationException {
    Object found = owner;
    for (String name : path) {
      found = field(found, name).get(found);
      if (found instanceof scala.Option<?> option) found = option.get();
    }
    return found;
  }

  static void set(Object owner, String name, Object value) throws ReflectiveOperationException {
    field(owner, name).set(owner, value);
  }

  private static java.lang.reflect.Field field(Object owner, String name) throws NoSuchFieldException {
    var field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
