# Replicas behind a proxy, on one PostgreSQL. See docs/deployment.md for the three secrets.
name: palmary

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      palmary:
        condition: service_healthy

  palmary:
    build: .
    restart: unless-stopped
    deploy:
      replicas: 2
    environment:
      PALMARY_DATABASE_URL: postgresql://palmary@database/palmary
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      PALMARY_ADMIN_KEY: ${PALMARY_ADMIN_KEY:?set it in .env}
      PALMARY_SECRET_KEY: ${PALMARY_SECRET_KEY:?set it in .env}
      PALMARY_NEW_SECRET_KEY: ${PALMARY_NEW_SECRET_KEY:-}
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: palmary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "palmary"]
      interval: 3s
      retries: 30

volumes:
  certificates:
  data:
  database:
