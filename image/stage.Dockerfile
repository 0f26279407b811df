# The throwaway stage in which `theseus image build` packs the browser's layer.
ARG BASE
FROM ${BASE}
ARG REPOSITORY
# The label lets `theseus image prune` find what an interrupted build left.
LABEL theseus.repository=${REPOSITORY}
ARG PACKAGES
ENV DEBIAN_FRONTEND=noninteractive
COPY theseus /theseus
RUN apt-get update && apt-get upgrade -y && apt-get install -y --no-install-recommends ${PACKAGES} \
    && echo Packing && /theseus image pack > /browser.tar
