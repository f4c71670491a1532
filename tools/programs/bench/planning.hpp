#pragma once

#include <string>

#include "tools/programs/bench/shapes.hpp"

namespace trimtab::lab {

/// Plans for a cluster of this shape after each kind of upset, without an API server, and returns a Markdown table.
/// `binary` is the trimtab whose `plan --snapshot` is timed.
std::string measure_planning(Shape shape, int nodes, const Specimens& specimens, const Path& binary);

}  // namespace trimtab::lab
