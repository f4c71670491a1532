#include "tests/e2e/deploy/release.hpp"

namespace trimtab::lab {
namespace {

using testing::HasSubstr;

class Chart : public DeployTest {
 protected:
  void TearDown() override {
    if (!space_.empty()) helm({"uninstall", "trimtab"});
    DeployTest::TearDown();
  }

  std::string helm(Words words) {
    words.insert(words.begin(), {"helm", "--kubeconfig", lab.admin_kubeconfig(), "--namespace", space_});
    return output_of(words, {"HOME=" + files.path().string()});
  }

  /// Installs or upgrades, in a namespace that admits only pods of the strictest security standard.
  void install(const std::string& values) {
    if (space_.empty()) {
      space_ = name_of(lab.api().post(
          "/api/v1/namespaces",
          "metadata: {generateName: agents-, labels: {pod-security.kubernetes.io/enforce: restricted}}"));
    }
    helm({"upgrade", "--install", "trimtab", "deploy/chart", "--values", files.write("values.yaml", values)});
  }

  Json installed(const std::string& group, const std::string& resource) const {
    return lab.api().get(group + "/namespaces/" + space_ + "/" + resource);
  }

  /// The spec of the pod that the release's Deployment got past admission.
  Json admitted_pod() const {
    await("the agent's pod", [&] { return !installed("/api/v1", "pods")["items"].empty(); });
    return installed("/api/v1", "pods")["items"][0]["spec"];
  }

  /// Does the kubelet's part: runs the agent with the pod's token, arguments and mounted files.
  Agent& start(const Json& pod) {
    const Json data = installed("/api/v1", "configmaps/" + text(pod, "/volumes/0/configMap/name"))["data"];
    const std::string mount = text(pod, "/containers/0/volumeMounts/0/mountPath");
    for (const auto& [name, content] : data.items()) files.write("mount/" + name, content);
    Launch launch{.interval = "", .token = lab.token_of(space_, text(pod, "/serviceAccountName"))};
    for (const Json& argument : field(pod, "/containers/0/args")) {
      const std::string flag =
          absl::StrReplaceAll(argument.get<std::string>(), {{mount, (files.path() / "mount").string()}});
      if (flag.starts_with("--policy-config-file=")) {
        launch.policy = read_file(flag.substr(flag.find('=') + 1));
      } else {
        launch.flags.push_back(flag);
      }
    }
    return lab.start(launch);
  }

  bool may(const std::string& verb, const std::string& resource, const std::string& space = "default") const {
    const Json review{
        {"spec",
         {{"user", "system:serviceaccount:" + space_ + ":trimtab"},
          {"resourceAttributes", {{"verb", verb}, {"resource", resource}, {"namespace", space}, {"name", "token"}}}}}};
    return field(lab.api().post("/apis/authorization.k8s.io/v1/subjectaccessreviews", review), "/status/allowed") ==
           true;
  }

  void expect_nothing_forbidden() {
    for (const Request& request : lab.requests())
      EXPECT_NE(request.status, 403) << request.verb << " " << request.resource;
  }

  /// The objects of a release that is not installed, by kind.
  std::multimap<std::string, Json> render(const std::string& values) {
    std::multimap<std::string, Json> objects;
    for (const Json& object :
         documents_of(helm({"template", "trimtab", "deploy/chart", "--values", files.write("values.yaml", values)}))) {
      objects.emplace(object["kind"], object);
    }
    return objects;
  }

 private:
  std::string space_;
};

TEST_F(Chart, TheDefaultReleaseWorksWithTheLeastRights) {
  make_work();
  install("deschedulerPolicy: {maxNoOfPodsToEvictTotal: 9}");
  const Json pod = admitted_pod();
  Agent& agent = start(pod);
  lab.await_layout("web", {{"b", 2}});
  agent.await_ready();
  for (const char* probe : {"livenessProbe", "readinessProbe"})
    EXPECT_EQ(agent.get(text(pod["containers"][0][probe], "/httpGet/path")).status, 200);
  EXPECT_NE(text(installed("/apis/coordination.k8s.io/v1", "leases/trimtab"), "/spec/holderIdentity"), "");
  // The limit makes the agent remember its removals. That must leave the ConfigMap Helm's, and survive an upgrade.
  const auto memory = [&] { return installed("/api/v1", "configmaps/trimtab-memory"); };
  await("the agent's memory", [&] { return memory().contains("data"); });
  EXPECT_EQ(text(memory(), "/metadata/annotations/meta.helm.sh~1release-name"), "trimtab");
  install("");
  EXPECT_TRUE(memory().contains("data"));
  expect_nothing_forbidden();
  EXPECT_FALSE(may("patch", "nodes", "") || may("patch", "pods") || may("delete", "pods") || may("get", "secrets") ||
               may("update", "configmaps"));
}

TEST_F(Chart, ConsolidationBringsTheRightToSteer) {
  lab.add_nodes({"a", "b"});
  lab.deploy({.name = "web", .on = {"a", "b", "b"}, .cpu = "1"});
  install(
      "nodeSelector: {kubernetes.io/hostname: b}\n"
      "deschedulerPolicy: {strategies: {HighNodeUtilization: {enabled: true, params: "
      "{nodeResourceUtilizationThresholds: {thresholds: {cpu: 20}}}}}}");
  start(admitted_pod());
  lab.await_layout("web", {{"b", 3}});
  EXPECT_TRUE(may("patch", "nodes", ""));
  expect_nothing_forbidden();
}

TEST_F(Chart, OtherRightsFollowTheValues) {
  install(R"(
actorConfig: {evictor: {surge: true}}
deschedulerPolicy:
  metricsProviders: [{source: Prometheus, prometheus: {url: "https://p.test", authToken: {secretReference: {namespace: default, name: token}}}}]
  profiles: [{plugins: {balance: null}}])");
  EXPECT_TRUE(eventually([&] { return may("patch", "pods") && may("get", "secrets"); }));
  EXPECT_FALSE(may("patch", "nodes", "") || may("list", "secrets") || may("get", "secrets", "kube-system"));
}

TEST_F(Chart, ValuesWithAScheduleGiveACronJobThatMakesOnePass) {
  make_work();
  install("{schedule: '0 3 1 1 *', successfulJobsHistoryLimit: 0, cmdOptions: {v: 3}, leaderElection: {}}");
  const Json job = installed("/apis/batch/v1", "cronjobs/trimtab")["spec"];
  EXPECT_EQ(job["successfulJobsHistoryLimit"], 0);
  EXPECT_EQ(start(field(job, "/jobTemplate/spec/template/spec")).wait(), 0);
  lab.await_layout("web", {{"b", 2}});
  expect_nothing_forbidden();
}

TEST_F(Chart, RendersMonitoringAndRefusesUnsafeValues) {
  auto objects = render(
      "{serviceMonitor: {enabled: true}, prometheusRule: {enabled: true}, dashboard: {enabled: true}, cmdOptions: "
      "{dry-run: null}}");
  const auto first = [&](const std::string& kind) {
    return objects.contains(kind) ? objects.find(kind)->second : Json();
  };
  EXPECT_EQ(text(first("ServiceMonitor"), "/spec/endpoints/0/port"), text(first("Service"), "/spec/ports/0/name"));
  EXPECT_EQ(first("PrometheusRule")["spec"], Document(read_file("deploy/chart/files/alerts.yaml")).value);
  EXPECT_EQ(objects.count("ConfigMap"), 3U);
  EXPECT_THAT(first("Deployment").dump(), HasSubstr("\"--dry-run\""));
  EXPECT_THROW(render("{replicas: 2, leaderElection: {enabled: false}}"), Error);
  EXPECT_THROW(render("kind: DaemonSet"), Error);
}

TEST_F(Chart, ThePlainManifestsAreCurrentAndApply) {
  const std::string manifests = read_file("deploy/manifests/trimtab.yaml");
  const std::string generated =
      output_of({"helm", "template", "trimtab", "deploy/chart", "--namespace", "kube-system"});
  EXPECT_THAT(documents_of(manifests), testing::UnorderedElementsAreArray(documents_of(generated)))
      << "see deploy/manifests/generate.sh";
  EXPECT_THAT(manifests,
              HasSubstr(absl::StrReplaceAll(output_of({built("trimtab"), "version"}), {{" ", ":"}, {"\n", "\""}})));
  EXPECT_EQ(run({.words = {built("trimtab"), "check", "deploy/manifests/trimtab.yaml"}}).errors, "");
  EXPECT_THAT(output_of({"kubectl", "--kubeconfig", lab.admin_kubeconfig(), "--cache-dir", files.path(), "apply",
                         "--dry-run=server", "-k", "deploy/manifests"}),
              HasSubstr("deployment.apps/trimtab created"));
}

}  // namespace
}  // namespace trimtab::lab
