# Untested: no container engine has built this file.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# `plimsoll diff` runs git, and CI systems use the image's git to clone over HTTPS.
RUN apt-get update && apt-get install -y --no-install-recommends git ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/bin/plimsoll /usr/local/bin/plimsoll
RUN ln -s plimsoll /usr/local/bin/checkconfig
ENTRYPOINT ["plimsoll"]
CMD ["check"]
