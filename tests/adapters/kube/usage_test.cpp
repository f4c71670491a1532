#include <future>

#include "adapters/usage/sources.hpp"
#include "tests/adapters/kube/stand_in.hpp"

namespace trimtab::test {
namespace {

using Source = UsageSourceConfig::Type;
using UsageSources = StandIn;

const std::string one_score =
    R"({"data": {"resultType": "vector", "result": [{"metric": {"instance": "a"}, "value": [1, "0.5"]}]}})";

TEST_F(UsageSources, MetricsServer) {
  script("/apis/metrics.k8s.io/v1beta1/nodes", {{R"({"items": [
    {"metadata": {"name": "a"}, "timestamp": "2020-01-01T00:00:00Z", "window": "20.5s", "usage": {"cpu": "1500000000n", "memory": "2Ki"}},
    {"metadata": {"name": "partial"}, "timestamp": "2020-01-01T00:00:00Z", "usage": {"cpu": "-1", "memory": "1"}},
    {"metadata": {"name": "future"}, "timestamp": "2200-01-01T00:00:00Z", "usage": {"cpu": "1", "memory": "1"}}]})"}});
  script("/apis/metrics.k8s.io/v1beta1/pods", {{R"({"items": [{"metadata": {"namespace": "n", "name": "p"},
    "containers": [{"usage": {"cpu": "1", "memory": "1"}}, {"usage": {"cpu": "250m", "memory": "2"}}]}]})"},
                                               {"no", 403},
                                               {R"({"items": [)"}});
  start();
  const auto round = kube::measure_once(options, 0, {});
  const NodeSample a = sample_of(round, "a");
  EXPECT_EQ(round.value().window, 20500ms);
  EXPECT_EQ(a.load, (Load{1500, 2048}));
  EXPECT_EQ(a.at, Time(1577836800s));
  EXPECT_EQ(a.pods->find("n", "p"), (Load{1250, 3}));
  EXPECT_EQ(sample_of(round, "partial").load, Load{.memory = 1});
  EXPECT_EQ(sample_of(round, "future").load, Load{});

  const NodeSample without_pods = sample_of(kube::measure_once(options, 0, {}), "a");
  EXPECT_EQ(without_pods.load, a.load);
  EXPECT_EQ(without_pods.pods, nullptr);
  EXPECT_THAT(kube::measure_once(options, 0, {}).error(), HasSubstr("cut short"));
}

TEST_F(UsageSources, CustomMetrics) {
  const auto values = [](const std::string& value, const std::string& second) {
    return R"({"items": [{"describedObject": {"name": "a"}, "timestamp": "1970-01-01T00:00:)" + second +
           R"(Z", "windowSeconds": 300, "value": ")" + value + "\"}]}";
  };
  script("/apis/custom.metrics.k8s.io", {{"", 404}, {R"({"preferredVersion": {"version": "v1beta2"}})"}});
  script(R"(/apis/custom.metrics.k8s.io/v1beta2/nodes/\*/node_cpu_usage_avg)", {{values("250m", "07")}});
  script(R"(/apis/custom.metrics.k8s.io/v1beta2/nodes/\*/node_memory_usage_avg)", {{values("42", "09")}});
  start();
  EXPECT_THAT(kube::measure_once(options, 0, {Source::custom_metrics}).error(),
              HasSubstr("cannot read custom.metrics.k8s.io"));
  const auto round = kube::measure_once(options, 0, {Source::custom_metrics});
  EXPECT_EQ(round.value().window, 5min);
  EXPECT_EQ(sample_of(round, "a").load, Load{.cpu = 0.25});
  EXPECT_EQ(sample_of(round, "a").at, Time(7s));
  EXPECT_TRUE(sample_of(round, "a").fractions);
}

TEST_F(UsageSources, PrometheusGetsTheCredentialsConfigured) {
  script("/prefix/api/v1/query", {{one_score}});
  script("/api/v1/namespaces/n/secrets/s", {{R"({"data": {"prometheusAuthToken": "c2VjcmV0Cg=="}})"}});
  start();
  UsageSourceConfig config{Source::prometheus_query, url + "/prefix/", "up"};
  const auto shown = [&](const UsageSettings& settings) {
    options.usage = settings;
    EXPECT_EQ(sample_of(kube::measure_once(options, 0, config), "a").load.score, 0.5);
    return requests.last()->get_header_value("Authorization");
  };
  EXPECT_EQ(shown({}), "");
  EXPECT_EQ(shown({.token_file = files.write("token", "t\r\n")}), "Bearer t");
  EXPECT_EQ(shown({.username = "u", .password_file = files.write("password", "p\n")}), "Basic dTpw");
  config.token_secret_namespace = "n";
  config.token_secret_name = "s";
  EXPECT_EQ(shown({}), "Bearer secret");
}

TEST_F(UsageSources, OnlyAPodsTokenGoesToPrometheusAndOnlyOverVerifiedTls) {
  files.certify("cluster", "IP:127.0.0.1");
  files.certify("other", "IP:127.0.0.1");
  std::string seen;
  const auto answer = [&](const httplib::Request& request, httplib::Response& response) {
    seen = "token: " + request.get_header_value("Authorization");
    response.body = one_score;
  };
  Loopback secure(
      std::make_unique<httplib::SSLServer>((files / "cluster.crt").c_str(), (files / "cluster.key").c_str()));
  secure->Get("/api/v1/query", answer);
  server->Get("/api/v1/query", answer);
  const std::string secure_url = secure.start();
  start();
  const auto shown = [&](bool in_pod, const std::string& address, const std::string& ca_file) {
    seen = "nothing";
    const kube::Access access{
        .service_account = in_pod, .ca_file = files / "cluster.crt", .token_file = files.write("token", "sa")};
    Inbox<Result<UsageBatch>> rounds;
    const auto source = usage::measure(std::make_shared<kube::Connection>(kube::Credentials::open(access).value()),
                                       {.ca_file = ca_file}, {Source::prometheus_query, address, "up"}, rounds.sink());
    EXPECT_TRUE(eventually([&] { return rounds.last().has_value(); }));
    return seen;
  };
  EXPECT_EQ(shown(true, secure_url, ""), "token: Bearer sa");
  EXPECT_EQ(shown(true, url, ""), "token: ");
  EXPECT_EQ(shown(true, secure_url, files / "other.crt"), "nothing");
  EXPECT_EQ(shown(false, secure_url, files / "cluster.crt"), "token: ");
}

}  // namespace
}  // namespace trimtab::test
