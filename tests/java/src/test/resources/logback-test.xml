<!-- Clients log every fault that the explorer causes. Raise the level to see how they take it. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="${LOG_LEVEL:-off}">
    <appender-ref ref="console"/>
  </root>
</configuration>
