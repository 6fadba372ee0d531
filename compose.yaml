# See docs/deployment.md. The server refuses to start until there is an admin.
x-proofdesk: &proofdesk
  build: .
  restart: unless-stopped
  environment:
    PROOFDESK_DATABASE_URL: postgresql://proofdesk:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}@database/proofdesk
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
    PROOFDESK_MODEL:
  volumes: [files:/data]
  depends_on:
    database: { condition: service_healthy }

services:
  server:
    <<: *proofdesk
    ports: ["127.0.0.1:8501:8501"]
  worker:
    <<: *proofdesk
    command: [worker]
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: proofdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, proofdesk]
      interval: 3s
      retries: 20

volumes:
  files:
  database:
