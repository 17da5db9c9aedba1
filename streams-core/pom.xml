<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-streams-core</artifactId>
  <description>The API and the engine: the one dependency that an application needs.</description>

  <properties>
    <module.name>io.millrace</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-state</artifactId>
    </dependency>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-windowing</artifactId>
    </dependency>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-joins</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <!-- Named here to be nearer than the older ones of Kafka's broker, which a user's tests may add. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-enforcer-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>enforce</goal>
                </goals>
                <configuration>
                  <rules>
                    <bannedDependencies>
                      <message>Every application gets what streams-core brings. Put this in an extension.</message>
                      <excludes>
                        <exclude>*</exclude>
                      </excludes>
                      <includes>
                        <include>*:*:*:*:test</include>
                        <include>io.millrace</include>
                        <include>org.apache.kafka:kafka-clients</include>
                        <include>org.rocksdb:rocksdbjni</include>
                        <include>tools.jackson.core</include>
                        <include>com.fasterxml.jackson.core:jackson-annotations</include>
                        <include>org.slf4j:slf4j-api</include>
                        <include>org.jspecify:jspecify</include>
                        <!-- The compression codecs of kafka-clients. -->
                        <include>com.github.luben:zstd-jni</include>
                        <include>at.yawk.lz4:lz4-java</include>
                        <include>org.xerial.snappy:snappy-java</include>
                      </includes>
                    </bannedDependencies>
                  </rules>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
