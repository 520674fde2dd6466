# After deploy/release:  docker build -f deploy/Dockerfile -t secondwind target/dist
FROM debian:bookworm-slim AS unpacked
COPY secondwind-*-linux.tar.gz /tmp/secondwind.tar.gz
RUN mkdir /release && tar -xzf /tmp/secondwind.tar.gz --strip-components=1 -C /release

FROM debian:bookworm-slim
# --domain checks its authority against these roots.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 secondwind && install -d -o secondwind /data
COPY --from=unpacked /release/bin/secondwind /usr/local/bin/
COPY --from=unpacked /release/share/doc/ /usr/local/share/doc/
USER 10001
# `serve` and `ctl` both read this, so `docker exec NAME secondwind ctl list` works.
ENV SECONDWIND_DATA=/data
VOLUME /data
EXPOSE 5520/udp 5521/tcp
ENTRYPOINT ["secondwind"]
CMD ["serve", "--bind", "0.0.0.0:5520", "--admin", "0.0.0.0:5521"]
