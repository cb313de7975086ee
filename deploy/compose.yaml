# Two nodes and PostgreSQL, behind one address on this machine. In this folder:
#
#   printf 'POSTGRES_PASSWORD=%s\nUSHER_FORM_KEY=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) > .env
#   docker compose up -d
#   docker compose exec -T usher-1 usher learn - --pages https://example.com < access.log
#   docker compose exec usher-1 usher dashboard
#
# The link leads to 127.0.0.1:8700, since the dashboard is not served at the site's origin.
# From another machine: ssh -L 8700:127.0.0.1:8700 this.server
name: usher

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    USHER_DB: postgres://usher@postgres/usher?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    USHER_FORM_KEY: ${USHER_FORM_KEY:-}
    USHER_NEW_FORM_KEY: ${USHER_NEW_FORM_KEY:-}
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  usher-1: *node
  usher-2: *node

  balancer:
    image: caddy:2
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    # Plain HTTP, for the site's own web server to put behind TLS.
    ports: ["127.0.0.1:8700:8700"]
    depends_on: [usher-1, usher-2]
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: usher
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=usher]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
