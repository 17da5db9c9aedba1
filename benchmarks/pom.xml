<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-benchmarks</artifactId>
  <packaging>pom</packaging>
  <description>Comparisons with peers. Not published.</description>

  <properties>
    <module.name>io.millrace.benchmarks</module.name>
    <unpublished>true</unpublished>
  </properties>

  <!-- One module for each engine, so that each has a classpath of its own. -->
  <modules>
    <module>harness</module>
    <module>millrace</module>
    <module>kafka-streams</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- These peers' jars are large, so the scripts fetch them only when the peer is asked for. -->
    <profile>
      <id>spark</id>
      <modules>
        <module>spark</module>
      </modules>
    </profile>
    <profile>
      <id>flink</id>
      <modules>
        <module>flink</module>
      </modules>
    </profile>
  </profiles>
</project>
