# From the repository's root:
#
#   docker build -f packaging/kubernetes/Dockerfile -t REGISTRY/adit:VERSION .

FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make install DESTDIR=/out

# The programs load GPU drivers through glibc, so they cannot run on an empty or a musl image.
FROM debian:bookworm-slim
# NVIDIA's container runtime brings the driver, but not the OpenCL loader or its entry for the driver.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates ocl-icd-libopencl1 \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir -p /etc/OpenCL/vendors \
    && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd \
    && useradd --uid 10000 --user-group --create-home --home-dir /var/lib/adit adit
COPY --from=build /out/ /
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility HOME=/var/lib/adit
USER 10000:10000
ENTRYPOINT ["/usr/local/bin/adit"]
