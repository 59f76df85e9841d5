FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
COPY . /source
RUN uv venv /opt/pixelguess \
 && uv pip install --python /opt/pixelguess --compile-bytecode --no-cache \
      --constraints /source/requirements.lock /source

FROM python:3.13-slim
COPY --from=build /opt/pixelguess /opt/pixelguess
# The font lets figures show Chinese, Japanese and Korean names.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-wqy-microhei \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 pixelguess \
 && install -d -m 700 -o pixelguess /backups
USER pixelguess
WORKDIR /home/pixelguess
ENV PATH=/opt/pixelguess/bin:$PATH
EXPOSE 8000
CMD ["pixelguess", "serve", "--host", "0.0.0.0"]
