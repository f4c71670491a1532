#pragma once

#include <string>
#include <string_view>

#include "core/base/result.hpp"
#include "core/model/labels.hpp"

namespace trimtab {

/// Reads a selector as `kubectl -l` takes it: `a=b,c!=d,e in (x,y),f,!g,h>1`. Blank text selects everything.
Result<Selector> parse_selector(std::string_view text);

/// The text that `parse_selector` reads back.
std::string format_selector(const Selector& selector);

/// Checks the key, the values and their number by Kubernetes' rules.
Result<> validate_requirement(const Requirement& rule);

/// Whether a namespace can have this name.
bool is_dns_label(std::string_view text);

/// Whether a label or a taint can have this key.
bool is_label_key(std::string_view text);

}  // namespace trimtab
