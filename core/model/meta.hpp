#pragma once

#include "core/base/symbol.hpp"
#include "core/base/uid.hpp"

namespace trimtab {

/// What every object besides pods and nodes has.
struct Meta {
  Uid uid;
  Symbol ns;
  Symbol name;
  bool deleting = false;
  /// Decoding failed after the identity.
  bool unreadable = false;

  bool operator==(const Meta&) const = default;
};

}  // namespace trimtab
