#include "tools/programs/bench/report.hpp"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace trimtab::lab {
namespace {

/// Two or three significant digits, never with an exponent.
std::string rounded(double value) {
  const int decimals = value <= 0 || value >= 10 ? 0 : 1 - static_cast<int>(std::floor(std::log10(value)));
  return fmt::format("{:.{}f}", value, decimals);
}

std::string ratio(const std::optional<double>& over, const std::optional<double>& under) {
  if (!over || !under) return "";
  return *over > *under * 1000 ? "over 1000x" : rounded(*over / *under) + "x";
}

std::string xml_text(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

}  // namespace

std::string figure(const std::optional<double>& value, Unit unit) {
  if (!value) return "";
  if (unit == Unit::bytes) return rounded(*value / (1 << 20)) + " MiB";
  if (unit == Unit::cores) return rounded(*value) + " cores";
  return *value < 1 ? rounded(*value * 1000) + " ms" : rounded(*value) + " s";
}

void Report::record(Column column, const std::string& name, Unit unit, double value) {
  auto row = std::ranges::find(rows_, name, &Row::name);
  if (row == rows_.end()) row = rows_.insert(row, {.name = name, .unit = unit});
  (*row).*column = value;
}

std::string Report::markdown() const {
  constexpr const char* line = "| {:42} | {:>15} | {:>15} | {:>14} | {:>8} | {:>15} |\n";
  std::string table = title_ + "\n\n";
  table += fmt::format(line, "Measure", "trimtab", "Peer", "Peer / trimtab", "Limit", "trimtab / limit");
  table += "|---|--:|--:|--:|--:|--:|\n";
  for (const Row& row : rows_) {
    table += fmt::format(line, row.name, figure(row.ours, row.unit), figure(row.peer, row.unit),
                         ratio(row.peer, row.ours), figure(row.limit, row.unit), ratio(row.ours, row.limit));
  }
  for (const std::string& note : notes_) table += "\n" + note + "\n";
  return table;
}

std::string Report::svg() const {
  constexpr int left = 300, longest = 260;
  constexpr const char *our_colour = "#0969da", *peer_colour = "#8c959f";
  std::string marks;
  const auto bar = [&](int x, int y, double length, const char* colour, const std::string& label) {
    marks +=
        fmt::format(R"(<rect x="{}" y="{}" width="{:.1f}" height="14" fill="{}"/><text x="{:.1f}" y="{}">{}</text>)"
                    "\n",
                    x, y, length, colour, x + length + 6, y + 12, xml_text(label));
  };
  bar(left, 40, 14, our_colour, "trimtab");
  bar(left + 90, 40, 14, peer_colour, peer_name_);
  int y = 72;
  for (const Row& row : rows_) {
    if (!row.ours || !row.peer) continue;
    const double scale = longest / std::max({*row.ours, *row.peer, 1e-9});
    marks += fmt::format(R"(<text x="16" y="{0}">{1}</text>)"
                         R"(<text x="784" y="{0}" text-anchor="end" font-size="16" font-weight="bold">{2}</text>)"
                         "\n",
                         y + 20, xml_text(row.name), ratio(row.peer, row.ours));
    bar(left, y, std::max(*row.ours * scale, 1.0), our_colour, figure(row.ours, row.unit));
    bar(left, y + 16, std::max(*row.peer * scale, 1.0), peer_colour, figure(row.peer, row.unit));
    y += 44;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{0}" viewBox="0 0 800 {0}" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">
<title>{1}</title>
<rect width="800" height="{0}" rx="6" fill="#fff"/>
<text x="16" y="26" font-size="15" font-weight="bold">{1}. Shorter is better.</text>
{2}</svg>
)",
      y, xml_text(title_), marks);
}

double percentile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(samples.size())));
  return samples.at(std::max<std::size_t>(rank, 1) - 1);
}

}  // namespace trimtab::lab
