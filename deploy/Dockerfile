# From the top of the repository: docker build -f deploy/Dockerfile --build-arg COMMIT=$(git rev-parse --short HEAD) -t usher .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH COMMIT
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-X example.com/usher/internal/version.commit=$COMMIT" -o /out/usher ./cmd/usher && mkdir /out/data

# This base has root certificates for crawling and mail, a user without rights, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/usher /usr/local/bin/usher
COPY --from=build --chown=65532:65532 /out/data /data
WORKDIR /data
VOLUME /data
# Erasure copies the SQLite file, which may be too large for a temporary folder in memory.
ENV USHER_DB=/data/usher.db SQLITE_TMPDIR=/data
EXPOSE 8700
ENTRYPOINT ["usher"]
CMD ["serve", "--listen", "0.0.0.0:8700", "--log-json"]
