# Neo4j, a gateway and a worker. See docs/deployment.md.
#
#   NEO4J_PASSWORD=... ESTATE=/path/to/estate docker compose up --build

name: lineal

x-lineal: &lineal
  build: .
  stop_grace_period: 30s
  restart: unless-stopped
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    LINEAL_NEO4J__URI: bolt://neo4j:7687
    LINEAL_NEO4J__PASSWORD: ${NEO4J_PASSWORD:?choose a password for Neo4j, of 8 characters or more}

# Any worker may take any run, so all of them see the estate at one path.
x-estate: &estate
  type: bind
  source: ${ESTATE:-./examples}
  target: /estate
  read_only: true

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password for Neo4j, of 8 characters or more}
      NEO4J_server_memory_heap_max__size: ${NEO4J_HEAP:-2g}
      NEO4J_server_memory_pagecache_size: ${NEO4J_PAGE_CACHE:-1g}
      NEO4J_server_http_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_internal_dbms_cypher__ip__blocklist: 0.0.0.0/0,::/0
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    volumes:
      - neo4j:/data
    healthcheck:
      test: ["CMD", "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/7687"]
      interval: 5s
      retries: 60

  gateway:
    <<: *lineal
    command: ["serve", "/estate"]
    ports:
      - ${PUBLISH:-127.0.0.1:4800}:4800
    volumes:
      - gateway:/data
      - *estate
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://127.0.0.1:4800/health"]
      interval: 10s
      start_period: 10m

  worker:
    <<: *lineal
    command: ["worker"]
    volumes:
      - *estate

volumes:
  neo4j:
  gateway:
