# The HTTP server beside the demo shop. docs/deploy.md says how to use it, and what Docker's socket grants.
#
#   echo "$USER $(openssl rand -hex 24)" > tokens && chmod 600 tokens
#   docker compose up
name: theseus

x-confined: &confined
  image: &image ${THESEUS_IMAGE:-theseus:compose}
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  restart: unless-stopped

services:
  theseus:
    <<: *confined
    build: {context: ., args: [GO_IMAGE, DEBIAN_IMAGE]}
    command: [mcp, --http, ":8931", --tokens, /run/secrets/tokens]
    # Root opens the socket whatever its group, and reads a tokens file that is yours alone.
    user: "0:0"
    cap_add: [DAC_OVERRIDE]
    environment:
      THESEUS_IMAGE: *image
      THESEUS_RUNS_DIR: /runs
      THESEUS_START_ALLOW: ${THESEUS_START_ALLOW:-http://shop:3000/**}
    ports: ["127.0.0.1:8931:8931"]
    secrets: [tokens]
    tmpfs: [/tmp]
    volumes:
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - runs:/runs
    stop_grace_period: 35s # the server drains for 25

  shop:
    <<: *confined
    pull_policy: never # the service above builds it
    command: [demo, --serve, ":3000"]

secrets:
  tokens:
    file: ./tokens

volumes:
  runs:
