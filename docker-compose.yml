# Production. Put TITLELAB_SECRET_KEY, POSTGRES_PASSWORD and TITLELAB_BASE_URL in .env; see docs/operators.md.
name: titlelab

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgres://titlelab:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/titlelab
    TITLELAB_BROKER_URL: redis://valkey:6379/0
    TITLELAB_SECRET_KEY: ${TITLELAB_SECRET_KEY:?set TITLELAB_SECRET_KEY in .env}
    TITLELAB_BASE_URL: ${TITLELAB_BASE_URL:?set TITLELAB_BASE_URL in .env}
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  healthcheck:
    test: [CMD, titlelab, alive]
    interval: 60s
    start_period: 30s
  depends_on:
    migrate:
      condition: service_completed_successfully
    valkey:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: titlelab
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=titlelab]
      interval: 5s
      retries: 12

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    command: [valkey-server, --save, ""]  # jobs live in PostgreSQL, so there is nothing here to keep
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 5s

  migrate:
    <<: *app
    restart: "no"
    command: titlelab migrate
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *app
    ports:
      - ${TITLELAB_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s

  proxy:
    image: caddy:2
    profiles: [https]
    restart: unless-stopped
    user: "65534:65534"  # the image lets any user write /data/caddy, and its program may bind low ports
    ports: ["80:80", "443:443"]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    configs:
      - source: caddyfile
        target: /etc/caddy/Caddyfile
    volumes:
      - proxy:/data
    depends_on:
      web:
        condition: service_healthy

  sweeper:
    <<: *app
    command: titlelab sweep

  worker-io:
    <<: *app
    command: nice -n 5 celery -A evalsite worker --pool=solo --queues=io

  worker-generate:
    <<: *app
    command: nice -n 10 celery -A evalsite worker --pool=solo --queues=generate
    scale: ${TITLELAB_CPU_WORKERS:-1}

  worker-train:
    <<: *app
    command: nice -n 15 celery -A evalsite worker --pool=solo --queues=train
    scale: ${TITLELAB_CPU_WORKERS:-1}

  worker-gpu-generate: &gpu
    <<: *app
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: ""
    command: celery -A evalsite worker --pool=solo --queues=generate
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  worker-gpu-train:
    <<: *gpu
    command: celery -A evalsite worker --pool=solo --queues=train

configs:
  caddyfile:
    content: |
      ${TITLELAB_BASE_URL} {
        reverse_proxy web:8000
      }

volumes:
  data:
  postgres:
  proxy:
