#include "tools/lab/specimens.hpp"

#include <fmt/format.h>

namespace trimtab::lab {

Workload typical_service(const std::string& name) {
  return {.name = name,
          .metadata = R"(
            labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/version: v2.14.0}
            annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"})",
          .spec = R"(
            serviceAccountName: default
            securityContext: {runAsNonRoot: true, runAsUser: 10001}
            volumes:
            - {name: settings, configMap: {name: settings}}
            - name: kube-api-access
              projected:
                sources:
                - serviceAccountToken: {path: token, expirationSeconds: 3607}
                - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
                - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]})",
          .container = R"(
            args: [--settings=/etc/service/settings.yaml, --log-format=json]
            ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]
            env:
            - {name: REGION, value: north}
            - {name: QUEUE_URL, value: "amqp://queue.messaging.svc:5672"}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: DATABASE_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: password}}}
            readinessProbe: {httpGet: {path: /ready, port: http}}
            livenessProbe: {httpGet: {path: /live, port: http}}
            volumeMounts:
            - {name: settings, mountPath: /etc/service}
            - {name: kube-api-access, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true})"};
}

Node typical_node(const std::string& name) {
  Json patch;
  for (int image = 0; image < 20; ++image) {
    const std::string repository = fmt::format("example.com/platform/component-{}", image);
    patch["status"]["images"].push_back(
        {{"names", Words{fmt::format("{}@sha256:{:064x}", repository, image), repository + ":1"}},
         {"sizeBytes", 80'000'000}});
  }
  return {.name = name, .memory = "128Gi", .patch = patch};
}

}  // namespace trimtab::lab
