#include "adapters/http/client.hpp"

#include <future>

#include <gmock/gmock.h>

#include "adapters/http/url.hpp"
#include "tests/adapters/loopback.hpp"

namespace trimtab::http {
namespace {

using test::eventually;
using testing::HasSubstr;
using testing::Not;
using In = const httplib::Request&;
using Out = httplib::Response&;

Request get(const Endpoint& endpoint, const std::string& path) {
  return {.endpoint = std::make_shared<Endpoint>(endpoint), .path = path};
}

std::string outcome(const Reply& reply) { return reply ? std::to_string(reply->status) : reply.error(); }

class HttpClient : public testing::Test {
 protected:
  HttpClient() {
    server->Patch("/echo", [this](In in, Out out) {
      ++hits;
      out.set_content(in.get_header_value("X-Test") + in.body + in.get_param_value("q"), "text/plain");
    });
    server->Get("/moved", [](In, Out out) { out.set_redirect("/endless"); });
    server->Get("/busy", [](In, Out out) {
      out.status = 429;
      out.set_header("Retry-After", "7");
      out.body = "later";
    });
    server->Get("/endless", [this](In, Out out) {
      out.set_chunked_content_provider("text/plain", [this](std::size_t, httplib::DataSink& sink) {
        const std::string block(1 << 16, 'x');
        return !server.stopping() && sink.write(block.data(), block.size());
      });
    });
    server->Get("/mute", [this](In, Out) { eventually([&] { return server.stopping(); }); });
    endpoint.url = server.start();
  }

  std::atomic<int> hits = 0;
  test::Loopback server;
  Endpoint endpoint;
  Client client;
};

TEST_F(HttpClient, SendsMethodHeadersBodyAndEscapedQuery) {
  Request request = get(endpoint, "/echo?q=" + escape("a&b=c #ü"));
  request.method = "PATCH";
  request.headers = {"X-Test: 1", "Content-Type: text/plain"};
  request.body = "2";
  EXPECT_EQ(client.fetch(request).value().body, "12a&b=c #ü");

  request.permit = [] { return false; };
  EXPECT_THAT(outcome(client.fetch(request)), HasSubstr("withdrawn"));
  request.permit = nullptr;
  request.headers = {"Authorization: secret\r\nX-Test: 3"};
  EXPECT_THAT(outcome(client.fetch(request)), testing::AllOf(HasSubstr("line break"), Not(HasSubstr("secret"))));
  EXPECT_EQ(hits, 1);
}

TEST_F(HttpClient, FollowsNoRedirect) { EXPECT_EQ(outcome(client.fetch(get(endpoint, "/moved"))), "302"); }

TEST_F(HttpClient, BuffersTheRefusalOfAStream) {
  std::promise<Reply> end;
  client.stream(get(endpoint, "/busy"), {.on_data = [](std::string_view) { ADD_FAILURE(); },
                                         .on_end = [&](Reply r) { end.set_value(std::move(r)); }});
  const Response response = end.get_future().get().value();
  EXPECT_EQ(std::tuple(response.status, response.body, response.retry_after), std::tuple(429, "later", 7s));
}

TEST_F(HttpClient, EnforcesSizeDeadlineAndSilence) {
  Request request = get(endpoint, "/endless");
  request.max_reply_bytes = 100'000;
  EXPECT_THAT(outcome(client.fetch(request)), HasSubstr("limit of 100000 bytes"));
  request.path = "/mute";
  request.deadline = 50ms;
  EXPECT_THAT(outcome(client.fetch(request)), HasSubstr("within 0.05 s"));
  request.deadline = 0s;
  request.silence = 50ms;
  EXPECT_THAT(outcome(client.fetch(request)), HasSubstr("silent for 0.05 s"));
}

TEST_F(HttpClient, PausesResumesAndCancelsAStream) {
  std::atomic<std::size_t> received = 0;
  const auto stands_still = [&] {
    const std::size_t before = received;
    EXPECT_EQ(outcome(client.fetch(get(endpoint, "/busy"))), "429");
    std::this_thread::sleep_for(50ms);
    return received == before;
  };
  Request request = get(endpoint, "/endless");
  request.dedicated = true;
  const Client::Id id = client.stream(request, {.on_data = [&](std::string_view bytes) { received += bytes.size(); },
                                                .on_end = [](const Reply&) { ADD_FAILURE(); }});
  ASSERT_TRUE(eventually([&] { return received > 0; }));
  client.run([&] { client.pause(id); });
  EXPECT_TRUE(stands_still());
  const std::size_t paused_at = received;
  client.resume(id);
  ASSERT_TRUE(eventually([&] { return received > paused_at + (1 << 20); }));
  client.cancel(id);
  EXPECT_TRUE(stands_still());
}

TEST_F(HttpClient, FiresTimersInOrderUnlessCancelled) {
  std::string order;
  std::promise<void> done;
  client.run([&] {
    client.after(30ms, [&] { done.set_value(); });
    client.after(2ms, [&] { order += 'b'; });
    const Client::Id doomed = client.after(3ms, [&] { order += '!'; });
    client.after(-1s, [&, doomed] {
      order += 'a';
      client.cancel(doomed);
    });
  });
  done.get_future().wait();
  EXPECT_EQ(order, "ab");
}

TEST_F(HttpClient, UsesTheProxyGiven) {
  std::atomic<bool> asked = false;
  test::Loopback proxy;
  proxy->set_pre_routing_handler([&](In in, Out out) {
    asked = in.path == endpoint.url + "/busy";
    out.status = 204;
    return httplib::Server::HandlerResponse::Handled;
  });
  endpoint.proxy_url = proxy.start();
  EXPECT_EQ(outcome(client.fetch(get(endpoint, "/busy"))), "204");
  EXPECT_TRUE(asked);
}

TEST(HttpTls, VerifiesTheServerAndProvesTheClient) {
  const test::Scratch files;
  files.certify("server", "DNS:api.test");
  files.certify("client", "DNS:client.test");
  test::Loopback server(std::make_unique<httplib::SSLServer>(
      (files / "server.crt").c_str(), (files / "server.key").c_str(), (files / "client.crt").c_str()));
  server->Get("/", [](In, Out) {});
  const Endpoint good{server.start(), files.read("server.crt"), files.read("client.crt"), files.read("client.key"),
                      "api.test"};
  Client client;
  const auto with = [&](std::string Endpoint::* field, const std::string& value) {
    Endpoint endpoint = good;
    endpoint.*field = value;
    return outcome(client.fetch(get(endpoint, "/")));
  };
  // A verified connection is open from here on, and must not be reused for other settings.
  EXPECT_EQ(with(&Endpoint::proxy_url, ""), "200");
  EXPECT_THAT(with(&Endpoint::ca, ""), HasSubstr("configure the CA"));
  EXPECT_THAT(with(&Endpoint::ca, files.read("client.crt")), HasSubstr("configure the CA"));
  EXPECT_THAT(with(&Endpoint::tls_server_name, ""), HasSubstr("a name that the certificate lists"));
  EXPECT_THAT(with(&Endpoint::tls_server_name, "other.test"), HasSubstr("a name that the certificate lists"));
  EXPECT_NE(with(&Endpoint::client_certificate, ""), "200");
  const Endpoint unverified{good.url, "", good.client_certificate, good.client_key, "", "", true};
  EXPECT_EQ(outcome(client.fetch(get(unverified, "/"))), "200");
}

TEST(HttpTls, ADedicatedStreamHandsOnWhatItHasReadAheadThoughNoMoreComes) {
  constexpr std::size_t records = 500;
  const test::Scratch files;
  files.certify("server", "IP:127.0.0.1");
  test::Loopback server(
      std::make_unique<httplib::SSLServer>((files / "server.crt").c_str(), (files / "server.key").c_str()));
  server->Get("/", [&](In, Out out) {
    out.set_chunked_content_provider("text/plain", [&](std::size_t, httplib::DataSink& sink) {
      for (std::size_t record = 0; record < records; ++record) sink.write("x", 1);
      return !eventually([&] { return server.stopping(); });
    });
  });
  Request request = get({server.start(), files.read("server.crt")}, "/");
  request.dedicated = true;
  std::atomic<std::size_t> received = 0;
  Client client;
  client.stream(request, {.on_data =
                              [&](std::string_view bytes) {
                                // Lets the other records pile up.
                                if (received == 0) std::this_thread::sleep_for(50ms);
                                received += bytes.size();
                              },
                          .on_end = [](const Reply&) {}});
  EXPECT_TRUE(eventually([&] { return received == records; })) << received;
}

}  // namespace
}  // namespace trimtab::http
