FROM debian:12-slim AS build
WORKDIR /source
COPY . .
RUN tools/build \
 && apt-get install -y --no-install-recommends ca-certificates tzdata \
 && deploy/image/assemble.sh build/trimtab /image

FROM scratch
COPY --from=build /image /
USER 1000:1000
EXPOSE 10258
ENTRYPOINT ["/bin/trimtab"]
