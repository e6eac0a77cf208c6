# docker compose --file deploy/compose.yaml up --build
name: lockstep

x-locked-down: &locked-down
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-replica: &replica
  <<: *locked-down
  build: ..
  environment:
    LOCKSTEP_CACHE_URL: redis://redis:6379/0
    LOCKSTEP_API_KEYS: ${LOCKSTEP_API_KEYS:-}
  cpus: 1
  mem_limit: 3840m
  stop_grace_period: 25s

services:
  nginx:
    <<: *locked-down
    image: nginxinc/nginx-unprivileged:stable-alpine
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      replica-1: {condition: service_healthy, restart: true}
      replica-2: {condition: service_healthy, restart: true}
  replica-1: *replica
  replica-2: *replica
  redis:
    <<: *locked-down
    image: redis:7-alpine
    user: redis
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

  # These two start only with `--profile control`. The control needs LOCKSTEP_API_KEYS.
  mosquitto:
    <<: *locked-down
    profiles: [control]
    image: eclipse-mosquitto:2
    user: mosquitto
    volumes: ["./control/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro"]
    ports: ["127.0.0.1:1883:1883"]
  control:
    <<: *locked-down
    profiles: [control]
    build: ..
    command: [control, /site/settings.json]
    environment:
      LOCKSTEP_API_KEYS: ${LOCKSTEP_API_KEYS:-}
      LOCKSTEP_BROKER_USERNAME: ${LOCKSTEP_BROKER_USERNAME:-}
      LOCKSTEP_BROKER_PASSWORD: ${LOCKSTEP_BROKER_PASSWORD:-}
    volumes:
      - ./control/settings.json:/site/settings.json:ro
      - ../examples/factory.lif.json:/site/layout:ro
      - control-store:/var/lib/lockstep
    ports: ["127.0.0.1:8100:8100"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8100/healthz', timeout=2)"]
    depends_on: [mosquitto]

volumes:
  control-store:
