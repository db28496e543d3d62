#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <openssl/ssl.h>
#include <mini_broker/options.hpp>

#include "mini_broker/base/openssl_handle.hpp"
#include "mini_broker/base/temporary_folder.hpp"
#include "mini_broker/core/topology/listeners.hpp"

namespace mini_broker {

// A new CA, the nodes' certificate from it, and the files that clients need.
class TlsContext {
 public:
  // Throws UsageError if the files cannot be written.
  TlsContext(const std::string& folder, const std::vector<ListenerPlan>& listeners);

  [[nodiscard]] SSL_CTX* get() const { return context_.get(); }
  [[nodiscard]] const Certificates& certificates() const { return certificates_; }

 private:
  // The one given, or a temporary one that is removed with this.
  class Folder {
   public:
    explicit Folder(const std::string& given);

    [[nodiscard]] Pem write(const char* name, std::string text, bool secret = false) const;

   private:
    std::optional<TemporaryFolder> temporary_;
    std::filesystem::path path_;
  };

  Folder folder_;
  OpenSslHandle<SSL_CTX, SSL_CTX_free> context_;
  Certificates certificates_;
};

}  // namespace mini_broker
