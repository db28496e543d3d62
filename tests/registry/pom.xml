<?xml version="1.0" encoding="UTF-8"?>
<!-- Pins the Apache Avro release whose compatibility checker we compare against. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mini-broker</groupId>
  <artifactId>avro-jars</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.12.1</version>
    </dependency>
  </dependencies>
</project>
