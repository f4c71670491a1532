#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

#include "core/base/result.hpp"

namespace trimtab::serve {

struct TlsOptions {
  /// Without these, a self-signed certificate is made in memory.
  std::string certificate_file;
  std::string key_file;
  /// Go's names: `VersionTLS12` or `VersionTLS13`. Older versions mean 1.2.
  std::string min_version;
  /// IANA's names for TLS 1.2, separated by commas.
  std::string cipher_suites;
};

using TlsContext = std::shared_ptr<SSL_CTX>;

Result<TlsContext> make_tls_context(const TlsOptions& options);

}  // namespace trimtab::serve
