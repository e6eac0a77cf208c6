ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /src
COPY requirements.lock ./
RUN python -m venv /opt/lockstep \
    && /opt/lockstep/bin/pip install --no-cache-dir --requirement requirements.lock
COPY pyproject.toml README.md ./
COPY service service
RUN /opt/lockstep/bin/pip install --no-cache-dir --no-deps .

FROM ${BASE}
COPY --from=build /opt/lockstep /opt/lockstep
# "generic" kernels run on any processor of the image's architecture.
ENV PATH=/opt/lockstep/bin:$PATH \
    NUMBA_CACHE_DIR=/opt/lockstep/kernels \
    NUMBA_CPU_NAME=generic \
    NUMBA_CPU_FEATURES=""
RUN python -c "import lockstep.api, lockstep.engine.runtime.kernels as k; k.compile_all()" \
    && chmod -R a+rX /opt/lockstep/kernels \
    && install --directory --owner 10001 --group 10001 /var/lib/lockstep
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=2)"]
ENTRYPOINT ["lockstep"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
