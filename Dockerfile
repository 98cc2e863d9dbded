FROM python:3.11-slim

# The GPU workers build with this empty, and so get pip's usual Linux wheel, which brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
ENV TITLELAB_LOG_FORMAT=json TITLELAB_DATA=/data HF_HOME=/data/pretrained

COPY constraints.txt /source/
RUN pip install --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} -c /source/constraints.txt torch
COPY . /source
RUN pip install -c /source/constraints.txt "/source[s3]" && rm -r /source \
    && useradd --create-home --uid 1000 titlelab && install -d -o titlelab -m 700 /data

USER titlelab
WORKDIR /data
EXPOSE 8000
CMD ["gunicorn", "evalsite.wsgi", "--config", "python:evalsite.gunicorn"]
