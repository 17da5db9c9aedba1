<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of Millrace's own modules, and of nothing else.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-state</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-windowing</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-joins</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-streams-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-connectors</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-sql</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.millrace</groupId>
        <artifactId>millrace-ops</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
