# scripts/image makes the same image with no container engine.
# Both bases can be replaced: --build-arg GO_IMAGE=... --build-arg BASE_IMAGE=...
ARG GO_IMAGE=golang:1.26
ARG BASE_IMAGE=scratch

FROM --platform=$BUILDPLATFORM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags '-s -w' -o /headroom ./cmd/headroom

# Time zones are compiled in, so the binary needs only the CAs for HTTPS sources and webhooks.
FROM ${BASE_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /headroom /headroom
USER 65532:65532
EXPOSE 8080 9090
ENTRYPOINT ["/headroom"]
CMD ["serve"]
