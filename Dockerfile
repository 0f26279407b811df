# Builds from source the image that `theseus image build` makes: the browser's
# layer, then Theseus. It serves as THESEUS_IMAGE, and can run any command itself.
ARG GO_IMAGE=golang:1.26-bookworm
ARG DEBIAN_IMAGE=debian:bookworm-slim

FROM ${GO_IMAGE} AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /theseus \
    -ldflags "-s -w -X github.com/theseus/theseus/internal/version.stamped=${VERSION}" ./cmd/theseus

FROM ${DEBIAN_IMAGE} AS browser
ENV DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get upgrade -y && apt-get install -y --no-install-recommends \
    ca-certificates chromium-headless-shell fontconfig \
    fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-noto-core fonts-wqy-microhei
COPY --from=source /theseus /theseus
RUN /theseus image pack > /browser.tar && mkdir /rootfs && tar -xf /browser.tar -C /rootfs && rm /browser.tar

FROM scratch
COPY --from=browser /rootfs /
COPY --from=source /theseus /usr/local/bin/theseus
LABEL org.opencontainers.image.title=Theseus
ENV HOME=/tmp PATH=/usr/local/bin
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/theseus"]
