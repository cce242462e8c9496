# docker build -t upsert .
# docker build -t upsert:slim --target slim .    # without Parquet

FROM debian:bookworm-slim AS toolchain
WORKDIR /src
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build package

FROM toolchain AS build
COPY . .
RUN scripts/build release && cpack --config build/CPackConfig.cmake -B /packages

FROM build AS build-parquet
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN scripts/install-packages parquet && scripts/install-arrow && scripts/build release upsert-parquet \
 && cmake --install build --component parquet --prefix /parquet

# The package brings exactly the libraries that the executable needs, and an image scanner can see them.
FROM debian:bookworm-slim AS slim
RUN --mount=type=bind,from=build,source=/packages,target=/packages \
    apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ca-certificates /packages/upsert_*.deb \
 && apt-get clean && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 65532 --user-group --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin upsert \
 && install --directory --owner upsert --group upsert /data /spool
# Debian 12's rclone is too old to take a signed URL anywhere but on its command line.
COPY --from=rclone/rclone:1.73 /usr/local/bin/rclone /usr/local/bin/
# By number, so that Kubernetes can tell that it is not root.
USER 65532:65532
ENV TMPDIR=/spool
VOLUME /spool
WORKDIR /data
ENTRYPOINT ["upsert"]
CMD ["--help"]

# The last stage is the default one.
FROM slim AS parquet
COPY --from=build-parquet /parquet /usr
