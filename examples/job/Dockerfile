# Build it from the repository's root:
#   docker build -f examples/job/Dockerfile -t volsim .
FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out

FROM debian:bookworm-slim
COPY --from=build /out/bin/volsim /usr/local/bin/volsim
USER 65534:65534
ENTRYPOINT ["volsim"]
