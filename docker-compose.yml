# Two nodes on one Redis and one PostgreSQL, behind nginx at http://localhost:8080.
#
#   docker compose up --build
#   docker compose exec node1 rankcast keys
#   docker compose exec postgres psql -U rankcast
name: rankcast

x-open-files: &open-files
  nofile: { soft: 131072, hard: 131072 } # a viewer holds one in a node and two in nginx

x-node: &node
  build: .
  environment:
    RANKCAST_REDIS: redis://redis:6379
    RANKCAST_DATABASE: postgres:///rankcast?host=/var/run/postgresql&user=rankcast
    RANKCAST_PUBLIC_URL: ${RANKCAST_PUBLIC_URL:-http://localhost:${RANKCAST_PORT:-8080}}
    # Only nginx can reach a node, and it forwards one address, which no client can choose.
    RANKCAST_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # These come from the shell or from .env. A secret left unset is generated once and kept with the data.
    RANKCAST_ADMIN_KEY:
    RANKCAST_WRITE_KEY:
    RANKCAST_TOKEN_SECRET:
    RANKCAST_RETRY_WINDOW:
    RANKCAST_MAX_VIEWERS:
    RANKCAST_MAX_VIEWS:
    RANKCAST_METRICS_ADDR:
    RANKCAST_LOG_FORMAT:
    RANKCAST_STANDINGS_EVERY:
    RANKCAST_DEMO:
  volumes:
    - postgres-socket:/var/run/postgresql
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }
  ulimits: *open-files
  stop_grace_period: 30s
  restart: unless-stopped

services:
  redis:
    image: redis:7.4-alpine
    # PostgreSQL has every score. Redis's own file only spares it a rebuild after a restart.
    command: [redis-server, --appendonly, "yes", --save, ""]
    volumes:
      - redis:/data
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      start_period: 5m # a large append-only file is slow to load
    restart: unless-stopped

  # It has no password because it has no network: the one way in is a socket, in a volume that only the nodes share.
  postgres:
    image: postgres:17-alpine
    network_mode: none
    environment:
      POSTGRES_USER: rankcast
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    shm_size: 256mb # for parallel queries
    healthcheck:
      # The server that sets up a new volume answers on the socket too, but not on loopback.
      test: pg_isready --quiet --host 127.0.0.1 --username rankcast
      interval: 2s
      start_period: 5m
    stop_grace_period: 1m
    restart: unless-stopped

  node1: *node
  node2: *node

  nginx:
    image: nginx:1.28-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -c, /etc/nginx/nginx.conf, -e, stderr]
    volumes:
      - ./docs/nginx.conf:/etc/nginx/nginx.conf:ro
    ports:
      - ${RANKCAST_PORT:-8080}:8080
      # For a proxy that ends TLS. nginx believes X-Forwarded-For here, so only that proxy must be able to connect.
      - ${RANKCAST_PROXY_ADDR:-127.0.0.1:8180}:8180
    depends_on: [node1, node2] # nginx starts and serves even if one of them is down
    ulimits: *open-files
    stop_signal: SIGTERM # the image's SIGQUIT would wait for every viewer to leave
    restart: unless-stopped

volumes:
  redis:
  postgres:
  postgres-socket:
