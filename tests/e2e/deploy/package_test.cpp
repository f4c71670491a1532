#include <unistd.h>

#include "tests/e2e/deploy/release.hpp"

namespace trimtab::lab {
namespace {

namespace fs = std::filesystem;

class Package : public DeployTest {
 protected:
  const Path root = files.path() / "root";
  const Path build = built("trimtab").parent_path();

  /// Plans, then runs, with the program that `words` start, and with its files in `home`, which it calls `seen`.
  void expect_to_work(const Words& words, const Path& home, const Path& seen, const Words& environment = {}) {
    make_work();
    fs::copy_file(lab.kubeconfig(lab.agent_token()), home / "kubeconfig");
    fs::copy_file(files.write("policy.yaml",
                              policy_with("RemovePodsViolatingNodeTaints: {}",
                                          "timeWindows: [{schedule: 'CRON_TZ=Asia/Tokyo * * * * *', duration: 1h}]")),
                  home / "p.yaml");
    const auto start = [&](const Words& more) {
      Words all = words;
      all.insert(all.end(), more.begin(), more.end());
      all.insert(all.end(), {"--kubeconfig", seen / "kubeconfig", "--policy-config-file", seen / "p.yaml"});
      return output_of(all, environment);
    };
    EXPECT_EQ(text(Json::parse(start({"plan", "-o", "json"})), "/moves/0/from"), "a");
    start({"run", "--once", "--bind-address=127.0.0.1", "--secure-port=" + std::to_string(reserve_port())});
    lab.await_layout("web", {{"b", 2}});
  }
};

TEST_F(Package, TheInstalledProgramIsAKubectlPlugin) {
  output_of({"cmake", "--install", build, "--prefix", root, "--component", "runtime"});
  expect_to_work({"kubectl", "trimtab"}, root, root, {"PATH=" + (root / "bin").string()});
}

TEST_F(Package, TheDebianPackageNamesItsLibrariesAndWorks) {
  output_of({"cpack", "--config", build / "CPackConfig.cmake", "-B", files.path() / "out"});
  Path package;
  for (const auto& entry : fs::directory_iterator(files.path() / "out")) {
    if (entry.path().extension() == ".deb") package = entry.path();
  }
  EXPECT_THAT(output_of({"dpkg-deb", "--field", package, "Package", "Depends"}),
              testing::ContainsRegex("Package: trimtab\nDepends: .*libcaf-core"));
  output_of({"dpkg-deb", "--extract", package, root});
  expect_to_work({"env", "--chdir", root, root / "usr/bin/kubectl-trimtab"}, root, root);
}

TEST_F(Package, TheImagesTreeHoldsAllThatTheAgentNeeds) {
  output_of({"deploy/image/assemble.sh", built("trimtab"), root});
  EXPECT_FALSE(fs::exists(root / "bin/sh"));
  EXPECT_TRUE(fs::exists(root / "var/lib/dpkg/status.d/libcurl4"));
  Words enter{"unshare", "--root", root, "--setuid=1000", "--setgid=1000"};
  if (geteuid() != 0) enter = {"unshare", "--root", root, "--map-current-user"};
  if (run({.words = {"unshare", "--root=/", enter.back(), "true"}}).status != 0)
    GTEST_SKIP() << "this user cannot change its root directory";
  enter.emplace_back("/bin/descheduler");
  expect_to_work(enter, root, "/");
}

}  // namespace
}  // namespace trimtab::lab
