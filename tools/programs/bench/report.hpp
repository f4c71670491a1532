#pragma once

#include <optional>
#include <string>
#include <vector>

namespace trimtab::lab {

enum class Unit { seconds, bytes, cores };

/// One measure, of which less is better.
struct Row {
  std::string name;
  Unit unit = Unit::seconds;
  std::optional<double> ours, peer, limit;
};

/// Whose figure it is.
using Column = std::optional<double> Row::*;

class Report {
 public:
  Report(std::string title, std::string peer_name) : title_(std::move(title)), peer_name_(std::move(peer_name)) {}

  void record(Column column, const std::string& name, Unit unit, double value);
  /// Something that qualifies the figures.
  void note(std::string text) { notes_.push_back(std::move(text)); }

  std::string markdown() const;
  /// A pair of bars for each row that has a peer's figure.
  std::string svg() const;

 private:
  std::string title_;
  std::string peer_name_;
  std::vector<Row> rows_;
  std::vector<std::string> notes_;
};

/// Rounded, with its unit. Empty for no value.
std::string figure(const std::optional<double>& value, Unit unit);

/// By nearest rank; `share` is from 0 to 1.
double percentile(std::vector<double> samples, double share);

}  // namespace trimtab::lab
