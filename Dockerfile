FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -tags nomsgpack -ldflags="-s -w" -o /rankcast ./cmd/server

# Alpine brings the root certificates for rediss:// and a wget for the health check.
FROM alpine:3.22
RUN adduser -D -H -u 10001 rankcast && mkdir /data && chown rankcast /data
COPY --from=build /rankcast /usr/local/bin/rankcast
USER 10001

# The embedded store keeps its folder here: mount a volume on /data to keep it.
WORKDIR /data
ENV RANKCAST_ADDR=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=2s --timeout=2s --start-period=60s --retries=5 \
  CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["rankcast"]
