# Put POSTGRES_PASSWORD (letters and digits) in a file named .env, then: docker compose up
# With PIXELGUESS_DOMAIN there too, it serves HTTPS under that name. See docs/going-online.md.
name: pixelguess

x-pixelguess: &pixelguess
  build: .
  init: true
  restart: unless-stopped
  environment:
    PIXELGUESS_DATABASE_URL: postgresql://pixelguess:${POSTGRES_PASSWORD:?set it in .env}@postgres/pixelguess
    PIXELGUESS_PUBLIC_URL: ${PIXELGUESS_PUBLIC_URL:-${PIXELGUESS_DOMAIN:+https://${PIXELGUESS_DOMAIN}}}
    # The port is published on loopback only, so whoever connects is Caddy or your own proxy.
    FORWARDED_ALLOW_IPS: "*"
  depends_on:
    postgres:
      condition: service_healthy

services:
  web:
    <<: *pixelguess
    command: [pixelguess, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 15s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *pixelguess
    command: [pixelguess, worker, --heartbeat, /tmp/heartbeat]
    healthcheck:
      test: [CMD-SHELL, "find /tmp/heartbeat -mmin -1 | grep -q ."]
      interval: 10s
      start_period: 30s

  backup:
    <<: *pixelguess
    command: [pixelguess, backup, /backups, --nightly, --keep-days, "${BACKUP_DAYS:-7}"]
    volumes: [backups:/backups]
    healthcheck:
      test: [CMD-SHELL, "find /backups -name 'pixelguess-*.db' -mmin -1560 | grep -q ."]
      interval: 30s
      start_period: 5m

  caddy:
    image: caddy:2.11
    restart: unless-stopped
    deploy:
      replicas: 0${PIXELGUESS_DOMAIN:+1} # one with a domain, and none without
    environment:
      PIXELGUESS_DOMAIN: ${PIXELGUESS_DOMAIN:-}
    ports: ["80:80", "443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]

  postgres:
    image: postgres:17
    # Otherwise an error is logged with its statement and its row, which can hold a recruiter id.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    restart: unless-stopped
    environment:
      POSTGRES_USER: pixelguess
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, pixelguess]
      interval: 5s

volumes:
  database:
  backups:
  certificates:
