# `mymem serve` as a container. docs/teams.md says how to run it.
FROM rust:1.96-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --locked --release --workspace --bin mymem && cp target/release/mymem /usr/local/bin/

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data mymem && install -d -o mymem -g mymem -m 700 /data
COPY --from=build /usr/local/bin/mymem /usr/local/bin/
USER 10001
# The compiled component and any local models are cached under the same folder.
ENV MYMEM_HOME=/data HOME=/data
VOLUME /data
EXPOSE 1315
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:1315/health"]
ENTRYPOINT ["mymem"]
CMD ["serve", "--host", "0.0.0.0"]
