# The gateway and the worker are one program. The image holds no Java: name a Neo4j with LINEAL_NEO4J__URI.

FROM node:22-bookworm-slim AS web
WORKDIR /src/services/web
COPY services/web/package.json services/web/package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
COPY schema /src/schema
COPY services/web ./
RUN npm run build

FROM rust:1.95-bookworm AS program
WORKDIR /src
COPY . .
COPY --from=web /src/services/web/dist /web
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    LINEAL_WEB_DIST=/web cargo build --release --locked -p lineal && cp target/release/lineal /lineal

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --uid 10001 lineal \
    && install -d -o lineal -m 700 /data
COPY --from=program /lineal /usr/local/bin/lineal
USER lineal
WORKDIR /home/lineal
ENV LINEAL_DATA_DIR=/data LINEAL_LISTEN=0.0.0.0:4800
VOLUME /data
EXPOSE 4800
ENTRYPOINT ["lineal"]
CMD ["serve"]
