# A team's memory: PostgreSQL and two servers, on ports 1315 and 1316. docs/teams.md has the first steps.
name: mymem

x-server: &server
  build: .
  restart: unless-stopped
  init: true
  # The server gives requests in hand 25 seconds.
  stop_grace_period: 30s
  environment:
    # Stands in for the config of OpenClaw's plugin: a layer beneath /data/config.json, which holds the tokens.
    MYMEM_PLUGIN_CONFIG: '{"storage": {"url": "postgres://mymem@database/mymem"}}'
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
  volumes:
    - home:/data
  depends_on:
    database:
      condition: service_healthy
  healthcheck:
    test: ["CMD", "curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:1315/health"]
    interval: 10s
    timeout: 3s
    start_period: 60s

services:
  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: mymem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens only on a socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "mymem"]
      interval: 5s
      timeout: 3s
      start_period: 30s

  # The ports are on loopback, for a proxy that adds TLS.
  mymem:
    <<: *server
    ports: ["127.0.0.1:1315:1315"]

  mymem-2:
    <<: *server
    ports: ["127.0.0.1:1316:1315"]

volumes:
  database:
  home:
