FROM python:3.13-slim AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/palmary \
    && /opt/palmary/bin/pip install --no-cache-dir --requirement requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY models models
COPY migrations migrations
RUN /opt/palmary/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home palmary \
    && install --directory --owner palmary --mode 700 /data
COPY --from=build /opt/palmary /opt/palmary
# The kernels are compiled for the host's CPU on the first start, and kept in the volume.
ENV PATH=/opt/palmary/bin:$PATH \
    PALMARY_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/data/kernels
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["palmary", "serve", "--host", "0.0.0.0", "--port", "8000"]
