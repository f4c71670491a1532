#pragma once

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "tools/lab/fixture.hpp"

namespace trimtab::lab {

/// The output of a command that must succeed.
inline std::string output_of(const Words& words, const Words& environment = {}) {
  const Outcome outcome = run({.words = words, .environment = environment}, 5min);
  if (outcome.status != 0) throw Error(words.front() + " failed: " + outcome.errors + outcome.output);
  return outcome.output;
}

inline std::vector<Json> documents_of(const std::string& yaml) {
  std::vector<Json> documents;
  for (const auto text : absl::StrSplit("\n" + yaml, "\n---\n")) {
    if (Json document = Document(std::string(text)).value; document.is_object()) documents.push_back(document);
  }
  return documents;
}

class DeployTest : public LabTest {
 protected:
  /// Two pods on a tainted node, and a node that can take them.
  void make_work() {
    lab.add_nodes({"a", "b"});
    lab.deploy({.name = "web", .on = {"a", "a"}});
    lab.taint("a");
  }

  Scratch files;
};

}  // namespace trimtab::lab
