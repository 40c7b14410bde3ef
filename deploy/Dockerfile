# Build from the root of the checkout: docker build -f deploy/Dockerfile -t opcritic .
FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/opcritic \
    && /opt/opcritic/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.12-slim-bookworm
# Debian drops old builds of git, so a pinned version would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home opcritic
COPY --from=build /opt/opcritic /opt/opcritic
ENV PATH=/opt/opcritic/bin:$PATH XDG_CACHE_HOME=/data/cache
USER 10001
# The SQLite database and the clones live here.
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["opcritic"]
CMD ["serve", "--host", "0.0.0.0"]
