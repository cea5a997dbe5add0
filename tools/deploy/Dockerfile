# Adds redial to an existing glibc image. At the top of the unpacked tarball:
#   docker build -f share/redial/deploy/Dockerfile --build-arg IMAGE=app:1.2 -t app:1.2-redial .
# The defaults apply until you mount a folder with a redial.ini at /etc/redial.
ARG IMAGE
FROM ${IMAGE}
COPY bin/redial /usr/local/bin/
COPY lib/redial/libredial.so /usr/local/lib/redial/
ENV LD_PRELOAD="${LD_PRELOAD:+${LD_PRELOAD}:}/usr/local/lib/redial/libredial.so"
