# From the repository's root:  docker build -f deploy/Dockerfile -t secondwind .
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p secondwind

FROM debian:bookworm-slim
RUN useradd --uid 10001 secondwind && install -d -o secondwind /data
COPY --from=build /src/target/release/secondwind /usr/local/bin/
USER 10001
# `serve` and `ctl` both read this, so `docker exec NAME secondwind ctl list` works.
ENV SECONDWIND_DATA=/data
VOLUME /data
EXPOSE 5520/udp 5521/tcp
ENTRYPOINT ["secondwind"]
CMD ["serve", "--bind", "0.0.0.0:5520", "--admin", "0.0.0.0:5521"]
