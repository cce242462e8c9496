# Starts PostgreSQL with the stocks table, and merges the workbook into it:
#
#   POSTGRES_PASSWORD=choose-one docker compose --file samples/compose.yaml run --rm load
name: upsert-stocks

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_DB: stocks
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - ./stocks/stocks.sql:/docker-entrypoint-initdb.d/stocks.sql:ro
    healthcheck:
      # Over TCP, which opens only after stocks.sql has run.
      test: [CMD, pg_isready, --host, localhost]
      interval: 1s
      retries: 60

  load:
    build: ..
    command: [load, stocks_update_1.xlsx, --table, stocks, --key, "date,trans,symbol"]
    environment:
      UPSERT_DB: postgresql://postgres@postgres/stocks
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - ./stocks:/data:ro
    read_only: true
    cap_drop: [ALL]
    depends_on:
      postgres:
        condition: service_healthy
