<?xml version="1.0" encoding="UTF-8"?>
<!-- pact-jvm, whose verdicts ours are compared with. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mini-broker</groupId>
  <artifactId>pact-jvm-oracle</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>au.com.dius.pact</groupId>
      <artifactId>consumer</artifactId>
      <version>4.6.17</version>
    </dependency>
  </dependencies>
</project>
